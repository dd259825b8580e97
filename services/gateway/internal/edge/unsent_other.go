//go:build !linux && !darwin

package edge

import "net"

// limitUnsent does nothing, since this system has no such setting.
func limitUnsent(net.Conn) {}
