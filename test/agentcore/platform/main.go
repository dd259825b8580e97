// Command platform is PID 1 of an emulated microVM. It joins the container's
// loopback to Unix sockets in a mounted directory, and runs the image's server.
//
//	platform DIRECTORY SOCKET PROGRAM [ARGUMENT...]
package main

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	dir, socket, argv := os.Args[1], filepath.Join(os.Args[1], os.Args[2]), os.Args[3:]
	exits, _ := filepath.Glob(filepath.Join(dir, "*.port"))
	for _, exit := range exits {
		bridge("tcp", "127.0.0.1:"+strings.TrimSuffix(filepath.Base(exit), ".port"), "unix", exit)
	}
	bridge("unix", socket, "tcp", "127.0.0.1:8080")
	// The emulator need not be root. The directory keeps other users out.
	if err := os.Chmod(socket, 0o666); err != nil {
		log.Fatal(err)
	}
	server := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	server.Stdout, server.Stderr = os.Stdout, os.Stderr
	log.Fatal("the server ended: ", server.Run())
}

func bridge(network, address, toNetwork, toAddress string) {
	listener, err := net.Listen(network, address)
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			from, err := listener.Accept()
			if err != nil {
				log.Fatal(err)
			}
			go carry(from, toNetwork, toAddress)
		}
	}()
}

func carry(from net.Conn, network, address string) {
	defer from.Close()
	to, err := net.Dial(network, address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}()
	_, _ = io.Copy(from, to)
}
