// Package nodes reaches computers through the sandboxds that serve their nodes.
package nodes

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	destroyTimeout  = 30 * time.Second
	destroyParallel = 4
	// destroyDiskTimeout is enough to remove a million files.
	destroyDiskTimeout = 5 * time.Minute
)

// Nodes keeps a connection to each sandboxd that it has used.
type Nodes struct {
	fleet      *runs.Fleet
	dial       func(address string) (*grpc.ClientConn, error)
	destroying singleflight.Group

	mu    sync.Mutex
	conns map[string]*grpc.ClientConn
}

// New returns a Nodes with no connections yet.
func New(fleet *runs.Fleet, dial func(address string) (*grpc.ClientConn, error)) *Nodes {
	return &Nodes{fleet: fleet, dial: dial, conns: map[string]*grpc.ClientConn{}}
}

// Close drops every connection.
func (n *Nodes) Close() (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conn := range n.conns {
		err = errors.Join(err, conn.Close())
	}
	clear(n.conns)
	return err
}

func (n *Nodes) conn(address string) (*grpc.ClientConn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if conn, ok := n.conns[address]; ok {
		return conn, nil
	}
	conn, err := n.dial(address)
	if err == nil {
		n.conns[address] = conn
	}
	return conn, err
}

// DestroyRetired destroys the retired computers of one session, or of all if session is nil.
func (n *Nodes) DestroyRetired(ctx context.Context, session *uuid.UUID) error {
	computers, err := n.fleet.RetiredComputers(ctx, session)
	if err != nil {
		return fmt.Errorf("list retired computers: %w", err)
	}
	var group errgroup.Group
	group.SetLimit(destroyParallel)
	for _, computer := range computers {
		group.Go(func() error {
			// Two callers that want the same computer gone share one call to its sandboxd.
			destroyed := n.destroying.DoChan(computer.Name, func() (any, error) { return nil, n.destroy(ctx, &computer) })
			select {
			case result := <-destroyed:
				return result.Err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	return group.Wait()
}

func (n *Nodes) destroy(ctx context.Context, computer *runs.Computer) (err error) {
	defer panics.Recover(&err)
	ctx, cancel := context.WithTimeout(ctx, destroyTimeout)
	defer cancel()
	if err := failpoint.Reach(ctx, failpoint.Destroy, computer.Name); err != nil {
		return err
	}
	sandboxd := sandboxdv1.NewSandboxServiceClient(n.To(computer.Node, computer.Name))
	_, err = sandboxd.DestroyComputer(ctx, &sandboxdv1.DestroyComputerRequest{Computer: computer.Name, Provider: computer.Provider})
	if err != nil {
		return fmt.Errorf("destroy %s: %w", computer.Name, err)
	}
	return n.fleet.ForgetComputer(ctx, computer.Name)
}

// DestroyRetiredDisks destroys the retired disks whose computers are gone.
func (n *Nodes) DestroyRetiredDisks(ctx context.Context) error {
	// A disk is listed only once those that lie over it are gone.
	for {
		disks, err := n.fleet.RetiredDisks(ctx)
		if err != nil || len(disks) == 0 {
			return err
		}
		var group errgroup.Group
		group.SetLimit(destroyParallel)
		for _, disk := range disks {
			group.Go(panics.Guard(func() error { return n.destroyDisk(ctx, disk) }))
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

func (n *Nodes) destroyDisk(ctx context.Context, disk runs.Disk) error {
	ctx, cancel := context.WithTimeout(ctx, destroyDiskTimeout)
	defer cancel()
	sandboxd := sandboxdv1.NewSandboxServiceClient(n.To(disk.Node, disk.Name))
	if _, err := sandboxd.DestroyDisk(ctx, &sandboxdv1.DestroyDiskRequest{Disk: disk.Name}); err != nil {
		return fmt.Errorf("destroy %s: %w", disk.Name, err)
	}
	return n.fleet.ForgetDisk(ctx, disk.Name)
}
