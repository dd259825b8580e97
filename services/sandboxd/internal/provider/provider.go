// Package provider is what sandboxd asks of whatever makes computers.
// Package providertest holds the suite that every provider must pass.
package provider

import (
	"cmp"
	"context"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Provider makes the computers of one installation on one node, and neither
// sees nor touches any others. Every call is bounded in time, and safe to repeat
// and to race. An error is final if it has a reason (internal/failure).
type Provider interface {
	// Node identifies the node, as it was when the provider was made.
	Node() Node
	// Ping checks that this node still answers.
	Ping(ctx context.Context) error
	// Create starts a computer, or finds the one of that name. It never
	// restarts one that has ended.
	Create(ctx context.Context, spec Spec) error
	// Find returns nil if the computer runs or is frozen, and a *Lost if it does not.
	Find(ctx context.Context, name string) error
	// Connect opens a link to the guest, thawing the computer if need be. The
	// link outlives ctx, and survives freezing.
	Connect(ctx context.Context, name string) (Conn, error)
	// Freeze stops all of a computer's processes. Only a Node that CanFreeze has it.
	Freeze(ctx context.Context, name string) error
	// Thaw undoes Freeze, if there was one. It returns a *Lost as Find does.
	Thaw(ctx context.Context, name string) error
	// List names the computers, ended ones too. Where the node cannot be asked,
	// it names those that this provider has made or linked to.
	List(ctx context.Context) ([]string, error)
	// Destroy removes a computer in any state. One that does not exist is no error.
	Destroy(ctx context.Context, name string) error
	// Close leaves the computers as they are.
	Close() error
}

// ImageFinder is a Provider that can tell two images of one name apart.
type ImageFinder interface {
	// ImageID names the content of a running computer's image.
	ImageID(ctx context.Context, name string) (string, error)
}

// DiskKeeper is a Provider whose workspaces on disk can outlast their computers. Its Create makes a Spec's Disk.
type DiskKeeper interface {
	// ListDisks names the disks, unfinished ones too.
	ListDisks(ctx context.Context) ([]string, error)
	// DestroyDisk removes a disk that no computer has. One that does not exist is no error.
	DestroyDisk(ctx context.Context, name string) error
	// Meter holds a computer's disk to its limit until ctx or the computer ends. If the disk
	// passes the limit, Meter stops the computer, whose *Lost then says so.
	Meter(ctx context.Context, computer string) error
}

// Disk describes the disk of a computer.
type Disk struct {
	Name string
	// Base names the disk that this one lies over, if there is one.
	Base string
	// IsParked says that an earlier computer has left it. If it is not there, the computer is lost.
	IsParked bool
	// IsBase says that other disks will lie over it.
	IsBase bool
}

// Node is where a provider's computers run.
type Node struct {
	ID, Name string
	// Provider is the value of sandbox.provider that chooses it.
	Provider  string
	CanFreeze bool
	// HasTunnel says that a link is a byte stream, which also carries the model
	// calls out. Without one each call is a request, and the guest holds the key.
	HasTunnel bool
	// Room is how many computers a small node has memory for. It is 0 for any other.
	Room int32
}

// defaultCapacity is for a node that is not known to be small.
const defaultCapacity = 128

// Capacity returns how many computers the node is offered.
func (n Node) Capacity(cfg *configv1.Config) int32 {
	return cmp.Or(cfg.GetNodes().GetMaxComputers(), n.Room, defaultCapacity)
}

// Spec describes a computer.
type Spec struct {
	Name string
	// A spare has neither a session nor a generation.
	SessionID  string
	Generation int32
	IsSpare    bool
	Sandbox    *configv1.Sandbox
	// Disk is nil if the computer has none with a row. A workspace on disk then ends with its computer.
	Disk *Disk
	// Secret is the one on the computer's row.
	Secret []byte
	// Abandoned closes if the caller leaves. Create may then stop waiting for a computer that it has asked for.
	Abandoned <-chan struct{}
}

// Conn is one link to a guest. Once broken it stays so, and calls give Unavailable.
type Conn interface {
	grpc.ClientConnInterface
	Close() error
}
