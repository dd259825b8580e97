// Package failpoint names the steps at which a test can fail, stall or kill a
// service. Only a build with the failpoints tag can arm them.
package failpoint

// Point is a named step. Each is reached just before the act that it names.
type Point string

// The steps of a run, in order.
const (
	Enqueue       Point = "enqueue"
	Claim         Point = "claim"
	Claimed       Point = "claimed"
	Create        Point = "create"
	Enrol         Point = "enrol"
	Restore       Point = "restore"
	Begin         Point = "begin"
	Start         Point = "start"
	Append        Point = "append"
	Steer         Point = "steer"
	Savepoint     Point = "savepoint"
	KeepSavepoint Point = "keep-savepoint"
	Capture       Point = "capture"
	StoreRead     Point = "store-read"
	StorePack     Point = "store-pack"
	Record        Point = "record"
	Publish       Point = "publish"
	Freeze        Point = "freeze"
	Destroy       Point = "destroy"
)

// The steps of collection. The subject is a session's uid for the first three,
// and a pack's key for the last two.
const (
	Prune      Point = "prune"
	Repack     Point = "repack"
	Relist     Point = "relist"
	Condemn    Point = "condemn"
	DeletePack Point = "delete-pack"
	ForgetPack Point = "forget-pack"
)

// ClaimStore is reached when a new store has its marker, and Postgres has yet to hear of it.
const ClaimStore Point = "claim-store"

// The two ends of every transaction. Their subject is the transaction's name.
const (
	// Commit is reached with the locks held, after the last write.
	Commit Point = "commit"
	// Committed is reached after the commit: an error here is a lost reply.
	Committed Point = "committed"
)
