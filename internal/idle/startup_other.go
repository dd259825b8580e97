//go:build !linux

package idle

func forgetStartup() {}
