package agentcore

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/turnstead/turnstead/test/dockertest"
)

const (
	mountPoint  = "/platform"
	startLimit  = 60 * time.Second
	pingLimit   = 30 * time.Second
	memoryBytes = 8_000_000_000
)

// microVM is one life of a session.
type microVM struct {
	// ctx ends when its teardown begins, and gone is closed when that is over.
	ctx  context.Context
	end  context.CancelFunc
	gone chan struct{}
	// ready is closed after its first healthy ping.
	ready     chan struct{}
	transport *http.Transport
	// active is when the idle timer was last reset, in Unix nanoseconds.
	active atomic.Int64
}

func (vm *microVM) running() bool {
	select {
	case <-vm.ready:
		return vm.ctx.Err() == nil
	default:
		return false
	}
}

// launch starts a microVM for a session that has none. The caller holds mu.
func (e *Emulator) launch(session string) *microVM {
	e.started++
	socket := fmt.Sprintf("%d.sock", e.started)
	vm := &microVM{gone: make(chan struct{}), ready: make(chan struct{}), transport: &http.Transport{
		DisableCompression: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", filepath.Join(e.dir, socket))
		},
	}}
	vm.ctx, vm.end = context.WithCancel(e.ctx)
	e.sessions[session] = vm
	e.work.Go(func() {
		if err := e.live(vm, session, socket); err != nil {
			e.t.Logf("AgentCore emulator: %s: %v", session, err)
		}
		vm.end()
		vm.transport.CloseIdleConnections()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.sessions, session)
		close(vm.gone)
	})
	return vm
}

// live takes a microVM from its start to its removal, which gives no warning.
func (e *Emulator) live(vm *microVM, session, socket string) error {
	ctx := context.WithoutCancel(vm.ctx)
	labels := map[string]string{dockertest.NamespaceLabel: e.options.Namespace, SessionLabel: session}
	if e.options.Labels != nil {
		maps.Copy(labels, e.options.Labels(session))
	}
	created, err := e.docker.ContainerCreate(ctx, &container.Config{
		Image: e.options.Image, User: "0:0", Labels: labels,
		Entrypoint: []string{mountPoint + "/platform", mountPoint, socket},
		Cmd:        []string{"/usr/local/bin/turnstead-guest", "agentcore"},
	}, &container.HostConfig{
		NetworkMode: "none", Binds: []string{e.dir + ":" + mountPoint},
		Resources: container.Resources{Memory: memoryBytes, PidsLimit: new(int64(4096))},
	}, nil, nil, "")
	if err != nil {
		return err
	}
	defer func() {
		vm.end()
		// A test may be removing it too.
		_ = e.docker.ContainerRemove(ctx, created.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
	}()
	if err := e.docker.ContainerStart(ctx, created.ID, container.StartOptions{}); err != nil {
		return err
	}
	exited, failed := e.docker.ContainerWait(vm.ctx, created.ID, container.WaitConditionNotRunning)
	e.work.Go(func() {
		defer vm.end()
		select {
		case err := <-failed:
			if vm.ctx.Err() == nil {
				e.t.Logf("AgentCore emulator: lost sight of %s: %v", session, err)
			}
		case exit := <-exited:
			if exit.StatusCode == 1 {
				e.t.Logf("AgentCore emulator: %s printed: %s", session, e.output(ctx, created.ID))
			}
		}
	})
	for began := time.Now(); ; {
		if _, err := vm.ping(); err == nil {
			break
		} else if time.Since(began) > startLimit {
			return fmt.Errorf("never healthy: %w", err)
		} else if !vm.sleep(5 * time.Millisecond) {
			return nil
		}
	}
	vm.active.Store(time.Now().UnixNano())
	close(vm.ready)
	defer time.AfterFunc(e.options.MaxLifetime, vm.end).Stop()
	e.watch(vm)
	return nil
}

func (e *Emulator) output(ctx context.Context, id string) string {
	logs, err := e.docker.ContainerLogs(ctx, id, container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: "40"})
	if err != nil {
		return err.Error()
	}
	defer logs.Close()
	var text strings.Builder
	_, _ = stdcopy.StdCopy(&text, &text, logs)
	return text.String()
}

// watch returns when the microVM is idle, unhealthy or ended. In the strict
// reading neither a request in flight nor HealthyBusy alone is activity: only a
// time_of_last_update that advances is, whatever the status.
func (e *Emulator) watch(vm *microVM) {
	var last health
	for vm.sleep(e.options.PingInterval) {
		now, err := vm.ping()
		if err != nil {
			return
		}
		if last.Updated != 0 && now.Updated > last.Updated {
			vm.active.Store(time.Now().UnixNano())
		}
		last = now
		if time.Since(time.Unix(0, vm.active.Load())) > e.options.IdleTimeout {
			return
		}
	}
}

func (vm *microVM) sleep(d time.Duration) bool {
	select {
	case <-vm.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

type health struct {
	Status  string `json:"status"`
	Updated int64  `json:"time_of_last_update"`
}

func (vm *microVM) ping() (h health, err error) {
	ctx, cancel := context.WithTimeout(vm.ctx, pingLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://microvm:8080/ping", nil)
	if err != nil {
		return h, err
	}
	response, err := vm.transport.RoundTrip(req)
	if err != nil {
		return h, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&h)
	if err == nil && (response.StatusCode != http.StatusOK || h.Status != "Healthy" && h.Status != "HealthyBusy") {
		err = fmt.Errorf("/ping gave %d, %q", response.StatusCode, h.Status)
	}
	return h, err
}
