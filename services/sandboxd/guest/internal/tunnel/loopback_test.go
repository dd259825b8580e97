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
		"map[127.0.0.1:5432:localhost:5432]":                         {"LocalHost.:5432", "0.0.0.0/0"},
		"map[[::1]:2:[::1]:2]":                                       {"[::1]:2"},
		"map[127.0.0.2:1:127.0.0.2:1]":                               {"127.0.0.2:1"},
	} {
		if got, useless := loopbackTargets(entries); fmt.Sprint(got) != want || useless != nil {
			t.Errorf("%q gave %v and %q, want %s", entries, got, useless, want)
		}
	}
}

func TestLocalhostAloneLeavesItsPortToTheWorkload(t *testing.T) {
	targets, useless := loopbackTargets([]string{"localhost:3000", "127.0.0.1:5432"})
	if got := fmt.Sprint(targets, useless); got != "map[127.0.0.1:5432:127.0.0.1:5432] [localhost:3000]" {
		t.Errorf("got %s", got)
	}
}
