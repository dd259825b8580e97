// Command serve runs the scripted model, to try Turnstead by hand without a key.
// Given a command, it serves until that ends, and exits as it does.
//
//	go run ./test/model/serve [-listen ADDRESS] [-directions FILE] [COMMAND...]
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"

	"github.com/turnstead/turnstead/test/model"
)

func main() {
	address := flag.String("listen", "127.0.0.1:7799", "address to listen on")
	directions := flag.String("directions", "", "a file with directions for prompts that have none; see model.Prepare")
	flag.Parse()
	scripted := model.New()
	if *directions != "" {
		text, err := os.ReadFile(*directions)
		if err != nil {
			log.Fatal(err)
		}
		scripted.Prepare(string(text))
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	if flag.NArg() == 0 {
		log.Printf("the scripted model is at http://%s", listener.Addr())
		log.Fatal(http.Serve(listener, scripted))
	}
	go func() { log.Fatal(http.Serve(listener, scripted)) }()
	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
