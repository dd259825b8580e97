//go:build bench

// Command bare runs a harness in a container that has no network and no
// Turnstead. It serves the scripted model where the guest would listen, passes its
// standard input on, and prints how many milliseconds the harness ran and how
// many prompts its conversation then had.
package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/turnstead/turnstead/test/model"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:17424")
	if err != nil {
		log.Fatal(err)
	}
	scripted := model.New()
	go func() { log.Fatal(http.Serve(listener, scripted)) }()

	var output bytes.Buffer
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, &output, &output
	began := time.Now()
	err = cmd.Run()
	took := time.Since(began)
	requests := scripted.Requests()
	if err != nil || len(requests) != 1 {
		log.Fatalf("%v after %d model calls:\n%s", err, len(requests), &output)
	}
	fmt.Println(took.Seconds()*1000, len(requests[0].UserTexts()))
}
