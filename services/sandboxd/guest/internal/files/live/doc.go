// Package live captures and restores the files of a running computer. It is
// the guest's half of the checkpoint format, and works on Linux only.
//
// A capture has two halves. The scan (scan_linux.go) decides which files may have
// changed, and explains how. The sender (capture_linux.go) reads those, and writes
// the objects that the receiver lacks. Tracking (track_linux.go) tells the scan where
// to look. The scan passes over git's locks (gitlocks_linux.go), and over ignored
// files if the workspace is too large with them (ignored_linux.go).
package live
