// Package bench measures Turnstead beside what it would take to do without it.
// `make bench` runs it, and docs/internals/performance.md gives the method.
//
// Each test reports rows of one table. A missed target is marked there, and fails nothing.
package bench
