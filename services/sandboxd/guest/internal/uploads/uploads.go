// Package uploads puts a run's attachments into the workspace.
package uploads

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/attachments"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	maxFiles = 16
	maxBytes = 48 << 20
	// maxInline is for one file, and maxInlineTotal keeps a turn's base64 within one model request.
	maxInline      = 4 << 20
	maxInlineTotal = 20 << 20

	// PDF is the one kind of Media that is not an image.
	PDF = "application/pdf"
)

// Media is a file that a model can be given directly.
type Media struct {
	Path, Type string
	Data       []byte
}

// IsName reports whether text names an entry of a directory, and nothing else.
func IsName(text string) bool {
	return text != "" && text != "." && text != ".." && len(text) <= 255 && !strings.ContainsAny(text, "/\x00")
}

// Check refuses files that could not be staged as they are named.
func Check(run string, files []*apiv1.Attachment) error {
	total := 0
	names := map[string]bool{}
	for _, file := range files {
		if !IsName(run) || !IsName(file.GetName()) || names[file.GetName()] {
			return errors.New("need a run id and names that are different and usable as the names of files")
		}
		total += len(file.GetData())
		names[file.GetName()] = true
	}
	if len(files) > maxFiles || total > maxBytes {
		return errors.New("must be at most 16, and 48 MiB in all")
	}
	return nil
}

// Stage writes files that Check has passed, while the workload is stopped. It
// returns a note for the prompt, and those of the files that are media.
func Stage(workspace, run string, files []*apiv1.Attachment) (note string, media []Media, err error) {
	if len(files) == 0 {
		return "", nil, nil
	}
	if err := allowNewEntry(workspace); err != nil {
		return "", nil, err
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return "", nil, err
	}
	defer root.Close()
	dir := ""
	for _, name := range []string{".agno", "uploads", run} {
		dir = path.Join(dir, name)
		if err := makeDir(root, dir, run); err != nil {
			return "", nil, err
		}
	}
	// The run can do without this file, if the workload has put something in its way.
	_ = replace(root, ".agno/.gitignore", []byte("*\n"))
	for _, file := range files {
		if err := replace(root, path.Join(dir, file.GetName()), file.GetData()); err != nil {
			return "", nil, err
		}
	}
	note, media = Describe(workspace, run, files)
	return note, media, nil
}

// Describe returns what Stage does, for files that it has written earlier. It
// leaves out those that are gone since, and gives no media that has changed.
func Describe(workspace, run string, files []*apiv1.Attachment) (note string, media []Media) {
	room := maxInlineTotal
	for _, file := range files {
		name := path.Join(workspace, attachments.Path(run, file.GetName()))
		data := file.GetData()
		info, err := os.Lstat(name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		note = fmt.Sprintf("%s\n- %q (%d bytes)", cmp.Or(note, "Files attached to this message:"), name, info.Size())
		if kind := mediaType(data); kind != "" && len(data) <= min(maxInline, room) && info.Size() == int64(len(data)) {
			if now, _ := os.ReadFile(name); bytes.Equal(now, data) {
				media = append(media, Media{name, kind, data})
				room -= len(data)
			}
		}
	}
	return note, media
}

// allowNewEntry makes the workspace writable, if the workload has made it read-only and it has no .agno directory.
func allowNewEntry(workspace string) error {
	if info, err := os.Lstat(path.Join(workspace, ".agno")); err == nil && info.IsDir() {
		return nil
	}
	info, err := os.Lstat(workspace)
	if err != nil || info.Mode()&0o200 != 0 {
		return err
	}
	return os.Chmod(workspace, info.Mode()|0o200)
}

// makeDir makes name a real directory. A link or file that is there is moved aside.
func makeDir(root *os.Root, name, run string) error {
	switch info, err := root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
		return root.Chmod(name, info.Mode().Perm()|0o700)
	default:
		if err := root.Rename(name, name+".before-"+run); err != nil {
			return err
		}
	}
	return root.Mkdir(name, 0o755)
}

// replace never writes to an existing file, which may be a link to another.
func replace(root *os.Root, name string, data []byte) error {
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

func mediaType(data []byte) string {
	switch kind := http.DetectContentType(data); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		return kind
	// A PDF that has lost its end would make the vendor refuse the whole request.
	case kind == PDF && bytes.Contains(data[max(0, len(data)-2048):], []byte("%%EOF")):
		return kind
	}
	return ""
}
