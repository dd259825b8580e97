//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"testing"
)

var page = flag.String("page", "", "put the table into this Markdown `file`, and draw the chart beside it")

func TestMain(m *testing.M) {
	code := m.Run()
	fmt.Print("\n", table(reported), "\n")
	if *page != "" && code == 0 {
		if err := publish(*page, reported); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// must is for the benchmark's own machinery.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
