// Package worktree is the user's side of a workspace: it packs a local
// directory for an import, and writes a session's changes into one.
package worktree

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// Report says what Pack sent and what it left out. Its paths are relative to the directory.
type Report struct {
	Files int
	Bytes int64
	// Ignored names a directory, with a final slash, in place of all that it holds.
	Ignored []string
	Notes   []string
}

// PackOptions adjust Pack.
type PackOptions struct {
	// All sends ignored files too.
	All bool
	// Progress, if set, is called as files are read.
	Progress func(files int, bytes int64)
}

type packer struct {
	PackOptions
	Report
	top        string
	archive    *tar.Writer
	firstNames map[inode]string
	buffer     []byte
}

type inode struct{ device, number uint64 }

// Pack writes a directory as a tar, less what git ignores and the credentials
// in git's own files. After an error, the archive lacks its end.
func Pack(ctx context.Context, w io.Writer, dir string, options PackOptions) (Report, error) {
	top, err := realPath(dir)
	if err != nil {
		return Report{}, err
	}
	rules, err := rulesAt(top, globalIgnores(ctx))
	if err != nil {
		return Report{}, err
	}
	p := &packer{PackOptions: options, top: top, archive: tar.NewWriter(w), firstNames: map[inode]string{}, buffer: make([]byte, 64<<10)}
	if err := p.tree(top, "", rules); err != nil {
		return p.Report, err
	}
	return p.Report, p.archive.Close()
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// globalIgnores returns the user's own patterns, if there are any.
func globalIgnores(ctx context.Context) []byte {
	// Without git, or without the setting, git's default applies.
	configured, _ := exec.CommandContext(ctx, "git", "config", "--global", "--includes", "--path", "core.excludesFile").Output()
	home, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	text, _ := os.ReadFile(cmp.Or(strings.TrimSpace(string(configured)), usual))
	return text
}

// rulesAt includes the rules of the repository that dir lies in, unless they ignore all of dir.
func rulesAt(dir string, global []byte) (*gitrules.Rules, error) {
	var below []string
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil {
			below = append(below, top)
			continue
		}
		rules, err := gitrules.New(global, filesOf(top))
		for i := len(below) - 1; i >= 0 && err == nil; i-- {
			rules, err = rules.Enter(filepath.Base(below[i]), filesOf(below[i]))
		}
		if err != nil || !rules.Excluded() {
			return rules, err
		}
		break
	}
	return gitrules.New(global, filesOf(dir))
}

func filesOf(dir string) gitrules.Files {
	git := findGit(dir)
	return func(name string, limit int64) ([]byte, error) {
		path := filepath.Join(dir, name)
		if inside, ok := strings.CutPrefix(name, ".git/"); ok {
			if git == nil {
				return nil, nil
			}
			path = git.path(inside)
		}
		info, err := os.Lstat(path)
		switch {
		case isMissing(err):
			return nil, nil
		case err != nil || !info.Mode().IsRegular():
			return nil, err
		case info.Size() > limit:
			return nil, fmt.Errorf("%s is over %d bytes, so what git ignores cannot be told: shorten it", path, limit)
		}
		return os.ReadFile(path)
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// tree adds what a directory of the work tree holds, under a prefix that is empty or ends in a slash.
func (p *packer) tree(dir, prefix string, rules *gitrules.Rules) error {
	if isGitDir(dir) {
		return p.gitTree(dir, prefix, nil)
	}
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		entry := entries[i]
		path := filepath.Join(dir, entry.Name())
		name := prefix + entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		switch {
		case entry.Name() == ".git":
			err = p.git(dir, prefix)
		case !p.All && rules.Ignores(entry.Name(), entry.IsDir()):
			p.Ignored = append(p.Ignored, name)
		case entry.IsDir():
			var inner *gitrules.Rules
			inner, err = rules.Enter(entry.Name(), filesOf(path))
			if err == nil {
				err = p.add(path, name, nil)
			}
			if err == nil {
				err = p.tree(path, name, inner)
			}
		case entry.Name() == ".git-credentials":
			p.note("left out %s, which holds credentials", name)
		case entry.Name() == ".gitmodules", entry.Name() == ".gitconfig", entry.Name() == ".lfsconfig":
			err = p.add(path, name, p.withoutCredentials(name, cleanConfig))
		default:
			err = p.add(path, name, nil)
		}
	}
	return err
}

func (p *packer) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// add writes one entry, without what it holds. edit, if set, rewrites a file's content.
func (p *packer) add(path, name string, edit func(string) string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The entry was removed after its directory was read, as git's lock files are.
	} else if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	h := &tar.Header{Name: name, Mode: int64(stat.Mode & 0o7777), ModTime: info.ModTime(), Format: tar.FormatPAX}
	id := inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs between systems
	switch {
	case info.IsDir():
		h.Typeflag = tar.TypeDir
	case info.Mode()&fs.ModeSymlink != 0:
		h.Typeflag = tar.TypeSymlink
		h.Linkname, err = os.Readlink(path)
		if err != nil {
			return err
		}
	case !info.Mode().IsRegular():
		p.note("left out %s, which is a socket, a FIFO or a device", name)
		return nil
	case edit == nil && p.firstNames[id] != "":
		h.Typeflag = tar.TypeLink
		h.Linkname = p.firstNames[id]
	default:
		if edit == nil && stat.Nlink > 1 {
			p.firstNames[id] = name
		}
		h.Typeflag = tar.TypeReg
		h.Size = info.Size()
		return p.addFile(path, h, edit)
	}
	return p.archive.WriteHeader(h)
}

func (p *packer) addFile(path string, h *tar.Header, edit func(string) string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := io.Reader(file)
	if edit != nil {
		original, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		edited := edit(string(original))
		content = strings.NewReader(edited)
		h.Size = int64(len(edited))
	}
	if err := p.archive.WriteHeader(h); err != nil {
		return err
	}
	p.Files++
	n, err := io.CopyBuffer(p, io.LimitReader(content, h.Size), p.buffer)
	if err == nil && n < h.Size {
		return fmt.Errorf("%s shrank while it was being read: try again", path)
	}
	return err
}

// Write passes on a file's content, and counts it.
func (p *packer) Write(b []byte) (int, error) {
	p.Bytes += int64(len(b))
	if p.Progress != nil {
		p.Progress(p.Files, p.Bytes)
	}
	return p.archive.Write(b)
}
