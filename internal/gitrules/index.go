package gitrules

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/maphash"
)

const (
	maxIndexPath  = 4096
	maxIndexPaths = 2_000_000
)

var seed = maphash.MakeSeed()

// index holds hashes of the paths that git tracks, and of the directories above them.
type index map[uint64]struct{}

func (x index) has(path string) bool {
	_, ok := x[maphash.String(seed, path)]
	return ok
}

func (x index) add(path []byte) {
	for len(path) > 0 {
		key := maphash.Bytes(seed, path)
		if _, seen := x[key]; seen {
			return
		}
		x[key] = struct{}{}
		path = path[:max(bytes.LastIndexByte(path, '/'), 0)]
	}
}

// parseIndex reads versions 2 to 4 of .git/index. One that it cannot read tracks nothing.
// For a split index, it also returns the name of the file that has the rest.
func parseIndex(data []byte) (paths index, sharedName string) {
	// The file does not say which hash the repository uses.
	for _, hashSize := range []int{sha1.Size, sha256.Size} {
		if x, extensions := parseEntries(data, hashSize); x != nil {
			return x, sharedIndexName(extensions, hashSize)
		}
	}
	return nil, ""
}

// sharedIndexName looks for the extension "link", which starts with the hash of the shared
// index. Each extension is four letters, its length in four bytes, and its content.
func sharedIndexName(extensions []byte, hashSize int) string {
	const header = 8
	for len(extensions) >= header+hashSize {
		if string(extensions[:4]) == "link" {
			return "sharedindex." + hex.EncodeToString(extensions[header:header+hashSize])
		}
		length := header + int64(binary.BigEndian.Uint32(extensions[4:]))
		extensions = extensions[min(length, int64(len(extensions))):]
	}
	return ""
}

// parseEntries returns nil unless data is an index whose object ids have this size.
// It also returns what follows the entries.
//
// After the header, each entry has fixed stat fields, an object id, two bytes of
// flags, two more if the flags say "extended", and a path that ends in a NUL.
// Versions 2 and 3 then pad the entry to a multiple of eight bytes. Version 4
// has no padding, and writes a path as the number of bytes to drop from the end
// of the previous path, followed by the bytes to add. The flags repeat the
// path's length, which is how a wrong guess at the size of an id is noticed.
func parseEntries(data []byte, hashSize int) (paths index, extensions []byte) {
	const header, statFields, extended, lengthBits = 12, 40, 0x4000, 0xfff
	if len(data) < header || string(data[:4]) != "DIRC" {
		return nil, nil
	}
	version := binary.BigEndian.Uint32(data[4:])
	count := binary.BigEndian.Uint32(data[8:])
	x := index{}
	rest := data[header:]
	var path []byte
	for range count {
		at := statFields + hashSize + 2
		if len(rest) < at+3 || len(x) > maxIndexPaths {
			return nil, nil
		}
		flags := binary.BigEndian.Uint16(rest[at-2:])
		if flags&extended != 0 {
			at += 2
		}
		// Before version 4 each path is written whole, so all of the previous one is dropped.
		drop := len(path)
		if version == 4 {
			drop = int(rest[at] & 0x7f)
			for ; rest[at]&0x80 != 0 && at+1 < len(rest) && drop <= maxIndexPath; at++ {
				drop = (drop+1)<<7 | int(rest[at+1]&0x7f)
			}
			at++
		}
		length := bytes.IndexByte(rest[at:], 0)
		if drop > len(path) || length < 0 || len(path)-drop+length > maxIndexPath {
			return nil, nil
		}
		path = append(path[:len(path)-drop], rest[at:at+length]...)
		if min(len(path), lengthBits) != int(flags&lengthBits) {
			return nil, nil
		}
		x.add(path)
		at += length + 1
		if version != 4 {
			at = (at + 7) &^ 7
		}
		rest = rest[min(at, len(rest)):]
	}
	return x, rest
}
