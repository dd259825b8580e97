package podlink_test

import (
	"crypto/tls"
	"errors"
	"net"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/internal/podlink"
)

func TestOnlyTheComputersOwnKeysLink(t *testing.T) {
	guest, guestErr := podlink.Server(podlink.GuestKeys([]byte("ours")))
	sandboxd, sandboxdErr := podlink.Client([]byte("ours"))
	another, anotherErr := podlink.Client([]byte("theirs"))
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(guestErr, sandboxdErr, anotherErr, listenErr); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	holding := func(certificates []tls.Certificate) *tls.Config {
		return &tls.Config{InsecureSkipVerify: true, Certificates: certificates}
	}
	for name, c := range map[string]struct {
		client            *tls.Config
		trusts, isTrusted bool
	}{
		"sandboxd":                        {sandboxd, true, true},
		"sandboxd, seeking another guest": {another, false, false},
		"a client with no key":            {holding(nil), true, false},
		"a client with the pod's own key": {holding(guest.Certificates), true, false},
		"a client with another's key":     {holding(another.Certificates), true, false},
	} {
		accepted := make(chan error)
		go func() {
			conn, err := listener.Accept()
			if err == nil {
				defer conn.Close()
				err = tls.Server(conn, guest).Handshake()
			}
			accepted <- err
		}()
		conn, err := tls.Dial("tcp", listener.Addr().String(), c.client)
		if refusal := <-accepted; (err == nil) != c.trusts || (refusal == nil) != c.isTrusted {
			t.Errorf("%s got %v, and the guest %v", name, err, refusal)
		}
		if err == nil {
			_ = conn.Close()
		}
	}
	if _, err := podlink.Server(""); err == nil {
		t.Error("a guest without keys would serve")
	}
}
