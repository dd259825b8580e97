// Package layout holds what sandboxd and the guest must agree on.
package layout

// ProtocolVersion rises when a guest and a sandboxd can no longer work together.
const ProtocolVersion = 1

// The users inside a computer.
const (
	// WorkloadUID runs the guest, the harnesses and their tools.
	WorkloadUID = 1000
	// LinkUID runs the bridge to sandboxd, out of the workload's reach.
	LinkUID = 1001
)

// The paths inside a computer.
const (
	Guest     = "/usr/local/bin/turnstead-guest"
	Workspace = "/workspace"
	Runtime   = "/runtime"
	Tmp       = "/tmp"
	Home      = "/home/agent"
	Shm       = "/dev/shm"
)

// Hostname is a computer's name for itself, where the provider can choose one.
const Hostname = "sandbox"

// What the guest of a Kubernetes pod is started with.
const (
	PodMode = "pod"
	// PodInitMode makes PodMountDir in each directory that follows it.
	PodInitMode = "pod-init"
	PodMountDir = "content"
	// PodLinkVariable holds the guest's half of the link's keys.
	PodLinkVariable = "TURNSTEAD_LINK"
	PodLinkPort     = 17420
	// Sealed is a directory of the image that only root can enter.
	Sealed = "/var/lib/turnstead"
)

// A meter is the guest's program in a container of its own, where it measures a computer's disk.
const (
	// MeterMode is followed by the limit in bytes.
	MeterMode = "meter"
	// MeterExitFull is its exit status once the workspace is over that limit.
	MeterExitFull = 75
)

// DiskAllowance is the space that a workspace on disk has beyond its limit. It is for directories and links, which a checkpoint does not count.
func DiskAllowance(limitBytes int64) int64 { return limitBytes/10 + 16<<20 }

// SpillDir names the directories of a conversation that hold tool output which was too long
// for its transcript. No harness needs these files to go on, so they may be shortened.
const SpillDir = "tool-results"

// MemberPath, and then an id, comes before the path of each model call of a team's member.
const MemberPath = "/members/"

// The bounds on what a guest sends. The guest keeps to them, and sandboxd checks.
const (
	// MaxContent bounds a turn's content, its last message, the events of one
	// message and a piece of a capture.
	MaxContent = 1 << 20
	// MaxField bounds the text of an event, and a tool's arguments and result.
	MaxField = 64 << 10
	// MaxName bounds an id or a tool's name.
	MaxName = 256
	// MaxNote bounds a warning, or the message of a failure.
	MaxNote = 2 << 10
	// MaxBatch bounds the number of events in one message.
	MaxBatch = 1000
	// MaxAwaiting bounds the calls that are shown for approval at once. Others follow as these are decided.
	MaxAwaiting = 16
	// MaxModels bounds the models that a turn's usage names.
	MaxModels = 32
	// MaxOutput bounds a piece of a program's output, and the last output of one that has failed.
	MaxOutput = 32 << 10
	// LinkWindow is how much may be in flight on one stream of the link.
	LinkWindow = 2 << 20
	// LinkWrite is how much either side gathers for one write to the link.
	LinkWrite = 256 << 10
)
