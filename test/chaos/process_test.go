//go:build integration && failpoints

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/test/launch"
)

// process is one replica of a service, through all its restarts.
type process struct {
	cluster       *cluster
	service, name string
	// It listens at listen, and is called at address.
	listen, address string
	// probes is where it answers /readyz.
	probes  string
	control net.Listener

	server *launch.Server
	orders *json.Encoder
	// answers carries the replies to orders, and closes when the process ends.
	answers chan failpoint.Report
	fired   atomic.Bool
	// logs holds what its earlier lives wrote.
	logs strings.Builder
}

func newProcess(c *cluster, service string, index int) *process {
	p := &process{cluster: c, service: service, name: fmt.Sprint(service, "-", index), listen: launch.FreeAddress(c.t), probes: launch.FreeAddress(c.t)}
	p.address = c.wireTo(p.listen)
	socket := filepath.Join(filepath.Dir(program), p.name)
	p.control = must(net.Listen("unix", socket))
	c.t.Cleanup(func() {
		_ = p.control.Close()
		if *logDirectory != "" {
			_ = os.WriteFile(filepath.Join(*logDirectory, c.t.Name()+"-"+p.name+".log"), []byte(p.logs.String()), 0o600)
		}
	})
	return p
}

// start tries again while Postgres is away, as a supervisor would.
func (p *process) start() {
	args := []string{"serve", p.service, "--config", p.cluster.config, "--log-level", "debug", "--listen", p.listen, "--advertise", p.address, "--telemetry-listen", p.probes}
	if p.service == stack.Gateway {
		args = append(args, "--grpc-listen", stack.AnyPort)
	}
	var conn net.Conn
	var err error
	if !eventually(func() bool {
		p.server, err = launch.Start(context.Background(), program, append([]string{failpoint.ControlVariable + "=" + p.control.Addr().String()}, p.cluster.env...), args...)
		conn = must(p.control.Accept())
		if err != nil {
			_ = conn.Close()
		}
		return err == nil
	}) {
		panic(err)
	}
	answers := make(chan failpoint.Report, 1)
	p.orders, p.answers = json.NewEncoder(conn), answers
	go func() {
		defer close(answers)
		defer func() { _ = conn.Close() }()
		for reports := json.NewDecoder(conn); ; {
			var report failpoint.Report
			if reports.Decode(&report) != nil {
				return
			} else if report.Fired {
				p.fired.Store(true)
			} else {
				answers <- report
			}
		}
	}()
}

// order returns a running process's answer, once it has taken the order.
func (p *process) order(order failpoint.Order) failpoint.Report {
	_ = p.orders.Encode(order)
	return <-p.answers
}

// stop sends SIGTERM, after which the process must end well.
func (p *process) stop() {
	if p.server == nil {
		return
	}
	if err := p.server.Stop(); err != nil {
		p.cluster.t.Errorf("%s ended with %v:\n%s", p.name, err, tail(p.server.Log()))
	}
	p.bury()
}

func (p *process) kill() {
	p.server.Kill()
	if log := p.server.Log(); strings.Contains(log, "\ngoroutine ") {
		p.cluster.t.Errorf("%s had crashed:\n%s", p.name, tail(log))
	}
	p.bury()
}

func (p *process) bury() {
	p.logs.WriteString(p.server.Log())
	p.server = nil
}

func tail(log string) string { return log[max(0, len(log)-4000):] }
