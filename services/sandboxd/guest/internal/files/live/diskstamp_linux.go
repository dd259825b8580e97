package live

// A disk's stamp lets a later computer tell which files may have changed since the disk equalled
// a checkpoint. No program can set a change time, so a file whose change time is within the stamp's
// bound is as it was then. That holds only while the kernel runs on, since after a crash a file's
// times may have reached the disk without its data, and only if nobody has set the clock back.

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

const (
	// stampVersion changes with the meaning of a stamp. A stamp of another version vouches for nothing.
	stampVersion = 1
	// clockStepSlack allows for the time between the readings of two clocks.
	clockStepSlack = 50 * time.Millisecond
	// longestTick bounds the wait for the clock that stamps files.
	longestTick = 10 * time.Millisecond
)

// changeBound is the latest change time, in nanoseconds since 1970, that a stamp vouches for.
type changeBound int64

const (
	trustNothing changeBound = math.MinInt64
	trustAll     changeBound = math.MaxInt64
)

// covers reports whether an entry is sure not to have changed since the stamp.
func (b changeBound) covers(st *unix.Stat_t) bool {
	ctime := st.Ctim.Nano()
	// A whole number of seconds suggests a file system that keeps nothing finer.
	if st.Ctim.Nsec == 0 {
		ctime += int64(2 * time.Second)
	}
	return ctime <= int64(b)
}

// stampDisk returns the stamp of a workspace that equals this directory, and in which no file that was
// changed by the time until has a writer. It is the subject, the bound, and when the host was booted.
func (t *Tree) stampDisk(workspace snapshot.Ref, until int64) []byte {
	// A change in the present tick of the files' clock could still get a time before until. A later computer would
	// have to read what was changed in that tick, so wait for the next, unless no later computer can get the files.
	if t.fileSystem != unix.TMPFS_MAGIC {
		for waited := time.Duration(0); readClock(unix.CLOCK_REALTIME_COARSE) <= until && waited < longestTick; waited += time.Millisecond {
			time.Sleep(time.Millisecond)
		}
	}
	bound := min(until, readClock(unix.CLOCK_REALTIME_COARSE)-1)
	subject, _ := stampSubject(workspace)
	stamp := binary.LittleEndian.AppendUint64(subject, uint64(bound))
	return binary.LittleEndian.AppendUint64(stamp, uint64(bootTime()))
}

// boundOf reads a stamp, for a disk that should hold this directory.
func boundOf(stamp []byte, workspace snapshot.Ref) changeBound {
	subject, knowsBoot := stampSubject(workspace)
	times, matches := bytes.CutPrefix(stamp, subject)
	if !knowsBoot || !matches || len(times) != 16 {
		return trustNothing
	}
	if setBack := int64(binary.LittleEndian.Uint64(times[8:])) - bootTime(); setBack > int64(clockStepSlack) {
		return trustNothing
	}
	return changeBound(binary.LittleEndian.Uint64(times))
}

// stampSubject ties a stamp to a tree, and to this boot of the kernel.
func stampSubject(workspace snapshot.Ref) (subject []byte, knowsBoot bool) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	sum := sha256.Sum256(slices.Concat(workspace.Hash[:], boot))
	return append([]byte{stampVersion}, sum[:]...), err == nil && len(boot) > 0
}

// bootTime is when the host was booted, by the present clock. It moves only when the clock is set.
func bootTime() int64 { return readClock(unix.CLOCK_REALTIME) - readClock(unix.CLOCK_BOOTTIME) }

func readClock(clock int32) int64 {
	var now unix.Timespec
	// A clock that cannot be read gives 1970, which vouches for no file.
	_ = unix.ClockGettime(clock, &now)
	return now.Nano()
}
