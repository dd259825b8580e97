package archive_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/test/files"
)

var small = snapshot.Limits{Bytes: 8 << 20, Entries: 100, Depth: 8}

type workspace struct {
	*snapshottest.Store
	top snapshot.Entry
}

func newWorkspace() *workspace {
	s := snapshottest.NewStore()
	return &workspace{s, s.Dir("")}
}

func (w *workspace) read(ref snapshot.Ref) ([]byte, error) { return w.Content(ref.Hash) }

func (w *workspace) load(data []byte, options archive.Options) error {
	options.Limits = small
	top, _, err := archive.Import(bytes.NewReader(data), w.read, w.top, w.Sink, options)
	if err == nil {
		w.top = top
		_, err = snapshot.Verifier{Holdings: w.Store}.Summarize(top.Ref)
	}
	return err
}

// list gives each entry as path:mode, with a link's target or the start of a file.
func (w *workspace) list(prefix string, dir snapshot.Ref) (lines []string) {
	_ = snapshot.Tree(w.read).Entries(dir, "", func(e snapshot.Entry) error {
		var start strings.Builder
		err := snapshot.Tree(w.read).Copy(&start, &e, 0, min(e.Size, 8))
		lines = append(lines, fmt.Sprintf("%s%s:%o%s%s", prefix, e.Name, e.Mode, e.Target, strings.TrimSpace(start.String())))
		lines = append(lines, w.list(prefix+e.Name+"/", e.Dir())...)
		return err
	})
	return lines
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func zipped(content string, headers ...zip.FileHeader) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, h := range headers {
		f, _ := w.CreateHeader(&h)
		_, _ = io.WriteString(f, content)
	}
	_ = w.Close()
	return b.Bytes()
}

const appleDouble = "\x00\x05\x16\x07rest"

func TestArchivesAsToolsWriteThem(t *testing.T) {
	dir := files.Make(t, "umask 022; git init -q .; mkdir d; echo a > d/a; echo x > x; chmod +x x; ln -s d/a l; git add .; git commit -qm c")
	tool := func(script string) []byte { return []byte(files.Shell(t, dir, script)) }
	const usual = "d:755 d/a:644a l:777d/a x:755x"
	for name, c := range map[string]struct {
		data  []byte
		strip int
		want  string
	}{
		"tar":              {tool("tar cf - --exclude .git ."), 0, usual},
		"git archive":      {tool("git -c tar.umask=022 archive --format=tgz --prefix=repo-1/ HEAD"), 1, usual},
		"git archive, zip": {tool("git archive --format=zip --prefix=repo-1/ HEAD"), 1, usual},
		"macOS tar": {
			append(gzipped(files.Tar("./._a="+appleDouble, "./a=1", "./._b=text")), make([]byte, 9000)...), 0, "._b:644text a:6441",
		},
		"macOS zip":    {zipped("1", zip.FileHeader{Name: "a"}, zip.FileHeader{Name: "__MACOSX/._a"}), 0, "a:6441"},
		"Windows zip":  {zipped("", zip.FileHeader{Name: `d\`, ExternalAttrs: 0x11}, zip.FileHeader{Name: "d\\caf\x82", NonUTF8: true, ExternalAttrs: 1}), 0, "d:755 d/café:644"},
		"gzip members": {slices.Concat(gzipped(files.Tar("a=1")[:600]), gzipped(files.Tar("a=1")[600:])), 0, "a:6441"},
		"links":        {files.Tar("t/p/q/a=1", "t/b=>t/p/q/a", "t/p/", "t/out->/etc"), 1, "b:6441 out:777/etc p:755 p/q:755 p/q/a:6441"},
	} {
		w := newWorkspace()
		err := w.load(c.data, archive.Options{StripComponents: c.strip})
		if got := strings.Join(w.list("", w.top.Ref), " "); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestSparseFilesKeepTheirHolesAndCountInFull(t *testing.T) {
	dir := files.Make(t, "truncate -s 4M f; echo end >> f; truncate -s 6M f; truncate -s 1T vast")
	for _, format := range []string{"gnu", "pax"} {
		w := newWorkspace()
		if err := w.load([]byte(files.Shell(t, dir, "tar cSf - --format="+format+" f")), archive.Options{}); err != nil {
			t.Fatal(err)
		}
		if s, _ := (snapshot.Verifier{Holdings: w.Store}).Summarize(w.top.Ref); s.Bytes != 6<<20 || s.Space != 4096 {
			t.Errorf("%s: %+v", format, s)
		}
		if err := w.load([]byte(files.Shell(t, dir, "tar cSf - --format="+format+" vast")), archive.Options{}); !errors.Is(err, snapshot.ErrLimit) {
			t.Errorf("%s: a terabyte gave %v", format, err)
		}
	}
}

func refusedArchives() map[string][]byte {
	whole := files.Tar("a=1", "b=2")
	large := strings.Repeat("x", 5<<20)
	badSum := gzipped(whole)
	badZip := zipped("content", zip.FileHeader{Name: "a"})
	badSum[len(badSum)-6]++
	badZip[33]++
	return map[string][]byte{
		`holds ".."`: files.Tar("a/../../b=1"), `"../b" holds`: zipped("", zip.FileHeader{Name: `..\b`}),
		"absolute": files.Tar("/etc/passwd=1"), `"C:/a" is absolute`: zipped("", zip.FileHeader{Name: `C:\a`}),
		"used twice": files.Tar("a=1", "./a=2"), `"d" is used twice`: files.Tar("d/a=1", "d->/"),
		"lies below": files.Tar("l->/tmp", "l/a=1"), "hard link": files.Tar("a=>missing"),
		"ends early": whole[:1024], "early": whole[:1537], "send all": gzipped(whole)[:60], "directory is damaged": badZip[:50],
		"it is damaged": badSum, "checksum": badZip, "more data follows": slices.Concat(whole, whole),
		"empty": nil, "not a tar": []byte("hello"), "xz": []byte("\xfd7zXZ\x00"),
		"hold more than": gzipped(files.Tar("a="+large, "b=>a")), "bytes": zipped(large, zip.FileHeader{Name: "a", Method: zip.Deflate}, zip.FileHeader{Name: "b", Method: zip.Deflate}),
		"unpacks to more": gzipped(files.Tar("__MACOSX/a=" + large + large)), "deep": files.Tar("1/2/3/4/5/6/7/8/9=x"),
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	for words, data := range refusedArchives() {
		err := newWorkspace().load(data, archive.Options{})
		if err == nil || !strings.Contains(err.Error(), words) || !(errors.Is(err, snapshot.ErrLimit) || failure.Is(err, failure.InvalidArgument)) {
			t.Errorf("want a refusal with %q, got %v", words, err)
		}
	}
}

func TestMergingNeverGoesThroughALinkOrLosesADirectory(t *testing.T) {
	w := newWorkspace()
	if err := w.load(files.Tar("l->d", "d/a=1"), archive.Options{}); err != nil {
		t.Fatal(err)
	}
	for entry, options := range map[string]archive.Options{"l/b=2": {Merge: true}, "d=2": {Merge: true}, "b=2": {Path: []string{"l"}}} {
		if err := w.load(files.Tar(entry), options); !failure.Is(err, failure.InvalidArgument) {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}

// Whatever is accepted is a sound tree, and whatever is not is refused for a reason.
func FuzzImport(f *testing.F) {
	f.Add(files.Tar("d/", "d/a=1", "b=>d/a", "l->a"))
	f.Add(zipped("1", zip.FileHeader{Name: `d\a`, Method: zip.Deflate}))
	for _, data := range refusedArchives() {
		if len(data) < 5000 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		w := newWorkspace()
		err := w.load(data, archive.Options{})
		if err == nil {
			err = archive.Export(io.Discard, nil, w.read, w.top.Ref)
		}
		if err != nil && !errors.Is(err, snapshot.ErrLimit) && !failure.Is(err, failure.InvalidArgument) {
			t.Fatal(err)
		}
	})
}
