// Package nodes reaches computers through the sandboxds that serve their nodes.
package nodes

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failpoint"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/postgres"
)

const (
	destroyTimeout  = 30 * time.Second
	destroyParallel = 4
)

// Nodes keeps a connection to each sandboxd that it has used.
type Nodes struct {
	db         *postgres.DB
	dial       func(address string) (*grpc.ClientConn, error)
	destroying singleflight.Group

	mu    sync.Mutex
	conns map[string]*grpc.ClientConn
}

// New returns a Nodes with no connections yet.
func New(db *postgres.DB, dial func(address string) (*grpc.ClientConn, error)) *Nodes {
	return &Nodes{db: db, dial: dial, conns: map[string]*grpc.ClientConn{}}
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

// Route is the way to one computer. It is not for concurrent use.
type Route struct {
	nodes    *Nodes
	computer *postgres.Computer
	// current is the sandboxd that last answered.
	current *grpc.ClientConn
}

// To returns the route to a computer.
func (n *Nodes) To(computer *postgres.Computer) *Route { return &Route{nodes: n, computer: computer} }

// Call runs fn, which must be safe to repeat, on the node's sandboxds in turn until one answers.
func (r *Route) Call(ctx context.Context, fn func(grpc.ClientConnInterface) error) error {
	if r.current != nil {
		return r.try(r.current, fn)
	}
	addresses, err := r.nodes.db.NodeServers(ctx, r.computer.Node)
	if err != nil {
		return err
	}
	// Every coordinator prefers the same one, which then has the link open already.
	rank := func(address string) []byte {
		sum := sha256.Sum256([]byte(r.computer.Name + address))
		return sum[:]
	}
	slices.SortFunc(addresses, func(a, b string) int { return bytes.Compare(rank(a), rank(b)) })
	err = errors.New("no sandboxd serves its node")
	for _, address := range addresses {
		var conn *grpc.ClientConn
		if conn, err = r.nodes.conn(address); err == nil {
			if err = r.try(conn, fn); r.current != nil {
				break
			}
		}
	}
	return err
}

// Conn returns the sandboxd that answered the last Call.
func (r *Route) Conn() grpc.ClientConnInterface { return r.current }

func (r *Route) try(conn *grpc.ClientConn, fn func(grpc.ClientConnInterface) error) error {
	err := fn(conn)
	r.current = nil
	if _, final := failure.From(err); err == nil || final {
		r.current = conn
	}
	return err
}

// DestroyRetired destroys the retired computers of one session, or of all if session is nil.
func (n *Nodes) DestroyRetired(ctx context.Context, session *uuid.UUID) error {
	computers, err := n.db.RetiredComputers(ctx, session)
	if err != nil {
		return fmt.Errorf("list retired computers: %w", err)
	}
	var group errgroup.Group
	group.SetLimit(destroyParallel)
	for _, computer := range computers {
		group.Go(func() error {
			select {
			case result := <-n.destroying.DoChan(computer.Name, func() (any, error) { return nil, n.destroy(ctx, &computer) }):
				return result.Err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	return group.Wait()
}

func (n *Nodes) destroy(ctx context.Context, computer *postgres.Computer) error {
	ctx, cancel := context.WithTimeout(ctx, destroyTimeout)
	defer cancel()
	if err := failpoint.Reach(ctx, failpoint.Destroy, computer.Name); err != nil {
		return err
	}
	err := n.To(computer).Call(ctx, func(conn grpc.ClientConnInterface) error {
		_, err := sandboxdv1.NewSandboxServiceClient(conn).DestroyComputer(ctx,
			&sandboxdv1.DestroyComputerRequest{Computer: computer.Name, Provider: computer.Provider})
		return err
	})
	if err != nil {
		return fmt.Errorf("destroy %s: %w", computer.Name, err)
	}
	return n.db.ForgetComputer(ctx, computer.Name)
}
