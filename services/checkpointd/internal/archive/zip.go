package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/charmap"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// A zip's directory is read into memory whole, at about 250 bytes a member more than its size.
const (
	maxZipDirectory = 64 << 20
	maxZipMembers   = 400_000
	memberOverhead  = 250
	// leastZipRecord is the size of a member without a name in the directory.
	leastZipRecord = 46
	// smallZipDirectory is the memory of a directory that needs no room of its own.
	smallZipDirectory = 512 << 10
)

var driveLetter = regexp.MustCompile(`^[A-Za-z]:/`)

// readZip keeps the archive in a temporary file, since its directory comes last.
func (u *unpacker) readZip(r io.Reader) error {
	spool, err := os.CreateTemp("", "turnstead-import-")
	if err != nil {
		return errSpool(err)
	}
	defer func() { _ = spool.Close() }()
	if err := os.Remove(spool.Name()); err != nil {
		return errSpool(err)
	}
	size, err := io.Copy(spool, io.LimitReader(r, u.maxArchiveBytes()+1))
	if err != nil {
		return errSpool(err)
	}
	if size > u.maxArchiveBytes() {
		return errBomb()
	}
	directory := &zipDirectory{file: spool, size: size, held: u.Memory.NewHold()}
	defer directory.held.Release()
	archive, err := zip.NewReader(directory, size)
	if directory.noRoom != nil {
		return directory.noRoom
	}
	if errors.Is(err, zip.ErrFormat) {
		return refuse("it ends early, or its directory is damaged: send all of it")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return unreadable(err)
	}
	directory.read = true
	if err := directory.held.Set(directory.memory()); err != nil {
		return err
	}
	// Members are read one at a time, so they can share a decompressor.
	inflater := flate.NewReader(nil)
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser {
		_ = inflater.(flate.Resetter).Reset(r, nil) // it never fails
		return io.NopCloser(inflater)
	})

	slashes := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.Contains(f.Name, "/") })
	for i, f := range archive.File {
		if err := u.addZipped(f, slashes); err != nil {
			return err
		}
		archive.File[i] = nil
	}
	return nil
}

// errSpool leaves out the temporary file's path, which is not for users to see.
func errSpool(err error) error {
	if inFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = inFile.Err
	}
	return fmt.Errorf("keep a zip archive in checkpointd's $TMPDIR: %w; send a tar, which needs no room there", err)
}

// addZipped adds a member. slashes says that some name in the archive has one.
func (u *unpacker) addZipped(f *zip.File, slashes bool) error {
	const creatorUnix, creatorMacOS, encrypted, dosDirectory = 3, 19, 1, 0x10
	const typeBits, typeDir, typeFile, typeLink = 0o170000, 0o040000, 0o100000, 0o120000
	unix := f.CreatorVersion>>8 == creatorUnix || f.CreatorVersion>>8 == creatorMacOS
	m := member{name: zipName(f, unix), Entry: snapshot.Entry{Mode: 0o644, MTime: timeOf(f.Modified)}}
	if !unix || !slashes {
		m.name = strings.ReplaceAll(m.name, `\`, "/")
	}
	if driveLetter.MatchString(m.name) {
		return refuse("the name %.200q is absolute: name it relative to the workspace", m.name)
	}
	// DOS's read-only bit is not taken for a mode: Windows sets it on ordinary folders.
	var mode uint32
	if unix {
		mode = f.ExternalAttrs >> 16
	}
	switch kind := mode & typeBits; {
	case strings.HasSuffix(m.name, "/"), kind == typeDir, kind == 0 && f.ExternalAttrs&dosDirectory != 0:
		m.Type = snapshot.TypeDir
		m.Mode = 0o755
	case kind == typeLink:
		m.Type = snapshot.TypeSymlink
	case kind == typeFile, kind == 0:
		m.Type = snapshot.TypeFile
		m.Size = int64(min(f.UncompressedSize64, math.MaxInt64))
	}
	if mode != 0 {
		m.Mode = uint16(mode & 0o7777)
	}
	if m.Type != snapshot.TypeFile && m.Type != snapshot.TypeSymlink {
		return u.add(m)
	}
	if f.Flags&encrypted != 0 {
		return refuse("%.200q is encrypted: make the archive without a password", m.name)
	}
	content, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return refuse("%.200q is compressed by method %d: use deflate, or send a tar", m.name, f.Method)
	}
	if err != nil {
		return unreadable(err)
	}
	defer func() { _ = content.Close() }()
	m.content = content
	if m.Type == snapshot.TypeSymlink {
		target, err := io.ReadAll(io.LimitReader(content, maxTarget+1))
		if err != nil {
			return unreadable(err)
		}
		m.Target = string(target)
		m.Mode = 0o777
	}
	return u.add(m)
}

// zipName returns a member's name in UTF-8, unless it comes from a system whose names are any bytes.
func zipName(f *zip.File, unix bool) string {
	const unicodePath = 0x7075
	for extra := f.Extra; len(extra) >= 4; {
		id := binary.LittleEndian.Uint16(extra)
		size := int(binary.LittleEndian.Uint16(extra[2:]))
		field := extra[4:min(4+size, len(extra))]
		if id == unicodePath && len(field) > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(f.Name)) {
			return string(field[5:])
		}
		extra = extra[4+len(field):]
	}
	if unix || utf8.ValidString(f.Name) {
		return f.Name
	}
	name, _ := charmap.CodePage437.NewDecoder().String(f.Name) // every byte is a character
	return name
}

// zipDirectory bounds what archive/zip reads before it returns, which it keeps in memory.
type zipDirectory struct {
	file           *os.File
	bytes, members int
	read           bool
	size           int64
	held           *admission.Hold
	// noRoom is why the directory could not have the memory that it needs.
	noRoom error
}

func (d *zipDirectory) memory() int64 { return int64(d.bytes + memberOverhead*d.members) }

// reserve takes room for the most that the rest of the directory can need, which lies between
// offset and the end of the archive. Taken bit by bit, several imports could wait for each other.
func (d *zipDirectory) reserve(offset int64) error {
	rest := d.size - offset
	members := min(int64(d.members)+rest/leastZipRecord, maxZipMembers)
	return d.held.Set(min(int64(d.bytes)+rest, maxZipDirectory) + memberOverhead*members)
}

func (d *zipDirectory) ReadAt(b []byte, offset int64) (int, error) {
	n, err := d.file.ReadAt(b, offset)
	if d.read {
		return n, err
	}
	wasSmall := d.memory() <= smallZipDirectory
	d.bytes += n
	d.members += bytes.Count(b[:n], []byte("PK\x01\x02"))
	if d.bytes > maxZipDirectory || d.members > maxZipMembers {
		return 0, fmt.Errorf("%w: a zip archive may list %d files, in %d bytes; send a tar", snapshot.ErrLimit, maxZipMembers, maxZipDirectory)
	}
	if wasSmall && d.memory() > smallZipDirectory {
		d.noRoom = d.reserve(offset)
	}
	if d.noRoom != nil {
		return 0, d.noRoom
	}
	return n, err
}
