// Package worktree is the user's side of a workspace: it packs a local
// directory for an import, and writes a session's changes into one.
package worktree

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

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
	// Whole says that the directory becomes all of a workspace, which must then know the repository around it.
	Whole bool
	// Progress, if set, is called as files are read.
	Progress func(files int, bytes int64)
}

type packer struct {
	PackOptions
	Report
	ctx context.Context
	top string
	// outerRulesHold is false if a repository around top ignores all of it.
	outerRulesHold bool
	// tracked has the names of the files that the user's git tracks, and of the directories above them.
	tracked    map[string]bool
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
	rules, outerRulesHold, err := rulesAt(top, globalIgnores(ctx, top))
	if err != nil {
		return Report{}, err
	}
	p := &packer{
		PackOptions: options, ctx: ctx, top: top, outerRulesHold: outerRulesHold, tracked: map[string]bool{},
		archive: tar.NewWriter(w), firstNames: map[inode]string{}, buffer: make([]byte, 64<<10),
	}
	if err := p.tree(top, "", rules); err != nil {
		return p.Report, err
	}
	if options.Whole {
		if err := p.addEnclosing(); err != nil {
			return p.Report, err
		}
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

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// tree adds what a directory of the work tree holds, under a prefix that is empty or ends in a slash.
func (p *packer) tree(dir, prefix string, rules *gitrules.Rules) error {
	if isGitDir(dir) {
		return p.gitTree(dir, prefix, "", nil)
	}
	if prefix == "" || findGit(dir) != nil {
		if err := p.learnTracked(dir, prefix); err != nil {
			return err
		}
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
		case name == gitrules.EnclosingFile && enclosingTop(p.top) != "":
			// A downloaded workspace may have one of another repository.
		case p.ignores(rules, entry, name):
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

// addText writes a file that the directory does not have.
func (p *packer) addText(name, text string) error {
	h := &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o644, Size: int64(len(text)), ModTime: time.Now(), Format: tar.FormatPAX}
	if err := p.archive.WriteHeader(h); err != nil {
		return err
	}
	_, err := io.WriteString(p.archive, text)
	return err
}

// addCopy writes a regular file under another name. It is no link, so no edit of the one changes the other.
func (p *packer) addCopy(path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return p.addFile(path, &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o444, Size: info.Size(), ModTime: info.ModTime(), Format: tar.FormatPAX}, nil)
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
