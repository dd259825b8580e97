// Package meter watches the size of a workspace on a disk that has no limit of its own. It runs as root
// in a container beside the computer's, where the workload can neither signal it nor hide a file by its mode.
package meter
