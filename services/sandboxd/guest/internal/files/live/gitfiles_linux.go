package live

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// gitFiles gives package gitrules the files of a directory of the workspace. A file that it cannot
// give is an error, since a file that git tracks might otherwise be taken for an ignored one.
func (s *survey) gitFiles(at *openDir) gitrules.Files {
	return func(name string, limit int64) ([]byte, error) {
		inside, inGit := strings.CutPrefix(name, ".git/")
		if !inGit {
			return readBelow(at, name, limit)
		}
		if !at.has(".git") {
			return nil, nil
		}
		content, err := s.readGitFile(at, inside, limit)
		if content == nil && inside == "index" {
			// It is a repository all the same, in which nothing has been added yet.
			content = []byte{}
		}
		return content, err
	}
}

// readGitFile reads a file of the repository whose work tree is at. The .git of a submodule
// or of a linked work tree only says where that is. One outside the workspace counts as empty.
func (s *survey) readGitFile(at *openDir, name string, limit int64) ([]byte, error) {
	pointer, err := readBelow(at, ".git", unix.PathMax)
	if err != nil {
		return nil, err
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
	link := make([]byte, unix.PathMax)
	if length, err := unix.Readlinkat(at.fd, ".git", link); err == nil {
		target = string(link[:length])
	}
	if target == "" {
		return readBelow(at, ".git/"+name, limit)
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Join(at.path.components()...), target)
	}
	relative, inWorkspace := strings.CutPrefix(filepath.Join(target, name), s.top.path.name+"/")
	if !inWorkspace {
		return nil, nil
	}
	return readBelow(s.top, relative, limit)
}

// readBelow returns a regular file below a directory, or nil if there is none. It follows no link.
func readBelow(at *openDir, name string, limit int64) (content []byte, err error) {
	names := strings.Split(name, "/")
	last := names[len(names)-1]
	err = descend(at, names[:len(names)-1], func(dir *openDir) error {
		var st unix.Stat_t
		if err := unix.Fstatat(dir.fd, last, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
			return err
		}
		if st.Size > limit {
			return fmt.Errorf("%s is over %d bytes", dir.path.join(last), limit)
		}
		fd, err := dir.openFile(last, &st)
		if err != nil {
			return dir.path.join(last).wrap("open", err)
		}
		defer closeFD(fd)
		content, err = io.ReadAll(&fileReader{fd: fd})
		return err
	})
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return nil, nil
	}
	return content, err
}
