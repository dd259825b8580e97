package runs

import (
	"crypto/rand"
	"crypto/sha256"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Wanted describes a computer that is to be placed.
type Wanted struct {
	Namespace, SessionID, Provider, Location string
	// Settings is a hash of the sandbox's settings.
	Settings []byte
	// Disk is nil unless the computer needs one.
	Disk *WantedDisk
	// Afresh passes over every spare and every disk that has files already.
	Afresh bool
}

// newComputer returns the row of a computer that is yet to be made, for a session, a preview or a spare.
func (w Wanted) newComputer(owner uuid.UUID, generation int32, node string) *Computer {
	return &Computer{
		Name: computerName(w.Namespace, owner, generation), Provider: w.Provider, Node: node,
		Location: w.Location, Settings: append([]byte{}, w.Settings...), Secret: []byte(rand.Text()),
	}
}

// WantedFor describes the computer of a sandbox. sessionID is empty for a spare.
func WantedFor(namespace, sessionID string, sandbox *configv1.Sandbox) (Wanted, error) {
	// These settings do not change the computer itself, so one that was made under others still serves.
	made := proto.CloneOf(sandbox)
	if made != nil {
		made.AllowedUsers = nil
		made.ParkedSeconds = nil
		made.SpareComputers = 0
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(made)
	if err != nil {
		return Wanted{}, err
	}
	settings := sha256.Sum256(encoded)
	wanted := Wanted{Namespace: namespace, SessionID: sessionID, Provider: sandbox.GetProvider(), Location: providers.LocationOf(sandbox), Settings: settings[:]}
	if providers.OnDisk(sandbox) && providers.Of(sandbox).HasDisks {
		wanted.Disk = &WantedDisk{LimitBytes: sandbox.GetWorkspaceBytes(), ParkedSeconds: sandbox.GetParkedSeconds()}
	}
	return wanted, nil
}
