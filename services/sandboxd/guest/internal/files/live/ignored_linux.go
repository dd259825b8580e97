package live

// A workspace that is over a checkpoint's limits would cost its turn all that it has done.
// The excess is mostly build output or dependencies, which git ignores and which can be made
// again. So the capture leaves out as much of that as it must.
//
// It measures the whole tree, and divides what git ignores into parts. A part is an ignored
// directory, or an ignored file outside of any. It is kept or left out as a whole, since half
// of a node_modules is worse than none. The parts are then taken back in, smallest first, for
// as long as they fit.
//
// No such part holds a file that git tracks, a repository's own directory, or an upload.
//
// A repository that lies in an ignored directory may be the agent's work, or a dependency
// that a build has cloned. What it ignores is divided into parts as above. The rest of it is
// one more part, which is taken back in before all others, and so is the last thing to go.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// maxNamedParts keeps the warning within the bound on a note, though each path may have 300 bytes.
const maxNamedParts = 5

// guestDir holds the uploads and the user-level installs. Git is told to ignore all of it.
const guestDir = ".agno"

// omissions are the entries of a directory that a capture leaves out. A name that maps to nil
// is left out whole, and any other leads to the omissions of that subdirectory.
type omissions map[string]omissions

func (o omissions) has(name string) bool {
	below, found := o[name]
	return found && below == nil
}

// covers reports whether an entry, or a directory above it, is left out.
func (o omissions) covers(names []string) bool {
	for _, name := range names {
		if o.has(name) {
			return true
		}
		o = o[name]
	}
	return false
}

func (o omissions) add(names []string) {
	last := len(names) - 1
	for _, name := range names[:last] {
		if o[name] == nil {
			o[name] = omissions{}
		}
		o = o[name]
	}
	o[names[last]] = nil
}

// ignoredPart is what is kept or left out together.
type ignoredPart struct {
	path *path
	// members are the entries to leave out. That is path itself, unless something in it must stay.
	members []*path
	extent  extent
}

// survey divides the workspace into what must be saved and what may be left out.
type survey struct {
	top    *openDir
	bounds bounds
	needed extent
	parts  []*ignoredPart
	// repositories are those that lie in ignored directories, less what they ignore themselves.
	repositories []*ignoredPart
}

// surveyPlace is where in the workspace a survey is.
type surveyPlace struct {
	depth, prefix int
	// rules is nil where nothing may be left out.
	rules *gitrules.Rules
	// part is the ignored directory that the survey is in, or nil.
	part *ignoredPart
	// repository is the innermost of the survey's repositories that it is in, or nil.
	repository *ignoredPart
}

// chooseOmissions returns what to leave out so that the workspace fits, and a warning that
// names it. It fails with snapshot.ErrLimit if the workspace is too large without all that git ignores.
func (t *Tree) chooseOmissions(ctx context.Context, b bounds) (omit omissions, warning string, err error) {
	s := &survey{bounds: b}
	err = withDir(nil, t.opts.Workspace, func(top *openDir) error {
		s.top = top
		rules, err := gitrules.New([]byte(guestDir+"/"), s.gitFiles(top))
		if err != nil {
			return err
		}
		_, err = s.dir(ctx, top, surveyPlace{rules: rules})
		return err
	})
	if err != nil {
		return nil, "", err
	}

	bySize := func(x, y *ignoredPart) int { return cmp.Compare(b.share(x.extent), b.share(y.extent)) }
	slices.SortStableFunc(s.repositories, bySize)
	slices.SortStableFunc(s.parts, bySize)
	omit = omissions{}
	var leftOut []*ignoredPart
	total := s.needed
	for _, part := range slices.Concat(s.repositories, s.parts) {
		if omit.covers(part.path.components()[1:]) {
			continue
		}
		with := total
		with.add(part.extent)
		if b.check(with) == nil {
			total = with
			continue
		}
		leftOut = append(leftOut, part)
		for _, member := range part.members {
			omit.add(member.components()[1:])
		}
	}
	slices.SortStableFunc(leftOut, bySize)
	return omit, omissionWarning(leftOut), nil
}

// omissionWarning names the largest of the parts, which are given smallest first.
func omissionWarning(leftOut []*ignoredPart) string {
	var names []string
	for _, part := range slices.Backward(leftOut) {
		names = append(names, part.path.String())
	}
	if more := len(names) - maxNamedParts; more > 0 {
		names = append(names[:maxNamedParts], fmt.Sprintf("and %d more", more))
	}
	return "the workspace is over a checkpoint's limits, so it is saved without what git ignores in " + strings.Join(names, ", ") +
		"; a later run must make that again, unless you raise the limits under `checkpoints`"
}

// dir surveys a directory's entries, and reports whether one of them must be saved.
func (s *survey) dir(ctx context.Context, at *openDir, here surveyPlace) (needed bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	names, err := at.names(math.MaxInt64)
	if err != nil {
		return false, err
	}
	for _, name := range names {
		entryNeeded, err := s.entry(ctx, at, name, here)
		if err != nil {
			return false, err
		}
		needed = needed || entryNeeded
	}
	return needed, nil
}

// entry surveys an entry and all below it, and reports whether it must be saved.
func (s *survey) entry(ctx context.Context, at *openDir, name string, here surveyPlace) (needed bool, err error) {
	path := at.path.join(name)
	var st unix.Stat_t
	if err := unix.Fstatat(at.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return false, path.wrap("stat", err)
	}
	own := extent{entries: 1, depth: here.depth + 1, pathBytes: here.prefix + len(name)}
	isDir := false
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		isDir = true
	case unix.S_IFREG, unix.S_IFLNK:
		// The cap keeps the sums from overflowing.
		own.bytes = min(st.Size, s.bounds.Bytes+1)
		own.space = spaceOf(&st)
	default:
		return false, nil
	}

	below := surveyPlace{depth: own.depth, prefix: own.pathBytes + 1, rules: here.rules, part: here.part, repository: here.repository}
	if isProtected(path, here.depth) {
		below.rules = nil
	}
	ignored := below.rules != nil && !isGuestDir(path, here.depth) && below.rules.Ignores(name, isDir)
	if ignored && below.part == nil {
		below.part = s.newPart(path)
	}
	membersBefore := 0
	if ignored {
		membersBefore = len(below.part.members)
	}
	needed = !ignored
	// What lies too deep to be saved is not looked into, which also bounds the open directories.
	if isDir && own.depth <= s.bounds.Depth {
		holdsNeeded, err := s.subdir(ctx, at, name, below)
		if err != nil {
			return false, err
		}
		needed = needed || holdsNeeded
	}
	if needed && here.repository != nil {
		here.repository.extent.add(own)
		return true, nil
	}
	if needed {
		s.needed.add(own)
		return true, s.bounds.check(s.needed)
	}
	// The entry stands for all that was found below it.
	below.part.members = append(below.part.members[:membersBefore], path)
	below.part.extent.add(own)
	return false, nil
}

// subdir surveys a directory by the rules that are in force in it. here has those of its parent.
func (s *survey) subdir(ctx context.Context, parent *openDir, name string, here surveyPlace) (needed bool, err error) {
	err = withDir(parent, name, func(at *openDir) (err error) {
		if here.rules != nil && at.has(".git") && here.rules.Ignores(name, true) {
			here.repository = &ignoredPart{path: at.path, members: []*path{at.path}}
			s.repositories = append(s.repositories, here.repository)
		}
		if here.rules != nil {
			here.rules, err = here.rules.Enter(name, s.gitFiles(at))
		}
		if err != nil {
			return err
		}
		switch {
		case here.rules == nil:
		case at.has(".git"), isGuestDir(at.path, here.depth-1):
			// These hold things that have nothing to do with each other.
			here.part = nil
		case here.part == nil && here.rules.IgnoresAnyName():
			here.part = s.newPart(at.path)
		}
		needed, err = s.dir(ctx, at, here)
		return err
	})
	return needed, err
}

func (s *survey) newPart(at *path) *ignoredPart {
	part := &ignoredPart{path: at}
	s.parts = append(s.parts, part)
	return part
}

// isProtected reports whether an entry is saved whole, whatever git says. Here and below, depth is that of its directory.
func isProtected(entry *path, depth int) bool {
	inGuestDir := isGuestDir(entry.parent, depth-1)
	return entry.name == ".git" || inGuestDir && (entry.name == "uploads" || entry.name == ".gitignore")
}

func isGuestDir(entry *path, depth int) bool { return depth == 0 && entry.name == guestDir }
