// Command turnstead is the services and their command-line client.
package main

import (
	"os"

	"github.com/turnstead/turnstead/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
