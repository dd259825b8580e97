package tunnel

import (
	"fmt"
	"testing"
)

func TestLoopbackTargets(t *testing.T) {
	for want, entries := range map[string][]string{
		"map[]": {"example.com", "10.0.0.1:8080", "0.0.0.0/0", "::/0", "*.localhost", "not a host"},
		"map[127.0.0.1:80:127.0.0.1:80 127.0.0.1:443:127.0.0.1:443]": {"127.0.0.1"},
		"map[127.0.0.1:5432:127.0.0.1:5432]":                         {"127.0.0.0/8:5432", "localhost:5432"},
		"map[127.0.0.1:5432:localhost:5432]":                         {"LocalHost.:5432"},
		"map[[::1]:2:[::1]:2]":                                       {"[::1]:2"},
		"map[127.0.0.2:1:127.0.0.2:1]":                               {"127.0.0.2:1"},
	} {
		if got := fmt.Sprint(loopbackTargets(entries)); got != want {
			t.Errorf("%q gave %s, want %s", entries, got, want)
		}
	}
}
