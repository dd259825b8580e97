// Package live captures and restores the files of a running computer. It is
// the guest's half of the checkpoint format, and works on Linux only.
package live
