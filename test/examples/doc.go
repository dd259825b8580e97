// Package examples runs the programs in examples/ as they are, and checks what each claims.
package examples
