// Package ptytest gives a test a pseudo-terminal, at which it can type and read what a person would see.
package ptytest
