//go:build failpoints

package failpoint

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// ControlVariable names the Unix socket of a test that arms this process from outside.
const ControlVariable = "TURNSTEAD_FAILPOINT_CONTROL"

// What an Order can make a process do, once, when it reaches a point.
const (
	Fail = "fail"
	// Stall stops the whole process, until the test sends it SIGCONT.
	Stall = "stall"
	Kill  = "kill"
)

// Order replaces the process's last one. With no Point it only disarms.
type Order struct {
	Point Point
	// Subject must begin the step's subject.
	Subject, Action string
}

// Report answers an Order, and announces its action.
type Report struct {
	Fired      bool
	Goroutines int
}

func init() {
	if socket := os.Getenv(ControlVariable); socket != "" {
		conn, err := new(net.Dialer).DialContext(context.Background(), "unix", socket)
		if err != nil {
			panic(err)
		}
		go followOrders(conn)
	}
}

func followOrders(conn net.Conn) {
	// mu is held throughout an action, so an order is answered before it or after it.
	var mu sync.Mutex
	report := func(fired bool) {
		_ = json.NewEncoder(conn).Encode(Report{Fired: fired, Goroutines: runtime.NumGoroutine()})
	}
	disarm := func() {}
	current := new(Order)
	orders := json.NewDecoder(conn)
	for {
		order := new(Order)
		if orders.Decode(order) != nil {
			// The test has died, and cannot stop this process.
			os.Exit(1)
		}
		mu.Lock()
		disarm()
		current = order
		disarm = Arm(order.Point, func(_ context.Context, subject string) error {
			mu.Lock()
			defer mu.Unlock()
			if current != order || !strings.HasPrefix(subject, order.Subject) {
				return nil
			}
			current = nil
			report(true)
			return act(order.Action)
		})
		report(false)
		mu.Unlock()
	}
}

func act(action string) error {
	switch action {
	case Stall:
		// Another thread may take the signal, so this one must wait for the end of the stop.
		woken := make(chan os.Signal, 1)
		signal.Notify(woken, syscall.SIGCONT)
		defer signal.Stop(woken)
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		<-woken
		return nil
	case Kill:
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return errors.New("injected fault")
}
