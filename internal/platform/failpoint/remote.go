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
	"runtime/pprof"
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
	// WantsStacks asks for the goroutines' stacks in the answer.
	WantsStacks bool
}

// Report answers an Order, and announces its action.
type Report struct {
	Fired      bool
	Goroutines int
	Stacks     string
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
	reports := json.NewEncoder(conn)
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
			_ = reports.Encode(Report{Fired: true})
			return act(order.Action)
		})
		_ = reports.Encode(answer(order))
		mu.Unlock()
	}
}

func answer(order *Order) Report {
	var stacks strings.Builder
	if order.WantsStacks {
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2)
	}
	return Report{Goroutines: runtime.NumGoroutine(), Stacks: stacks.String()}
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
