package snapshot_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

var create = flag.Bool("create-fixtures", false, "write the files in testdata that do not exist")

// sample builds a checkpoint with every kind of object and entry.
func sample() (*snapshottest.Store, snapshot.Hash) {
	s := snapshottest.NewStore()
	var many []snapshot.Entry
	for i := range 300 {
		many = append(many, s.File(fmt.Sprintf("%03d", i), nil))
	}
	var text bytes.Buffer
	for i := range 100 {
		fmt.Fprintf(&text, "%d: %s\n", i, bytes.Repeat(snapshottest.Random(byte(i), 12), 400))
	}
	linked := s.File("linked", []byte("one file"))
	linked.Link = 77
	linked.Mode = 0o4755
	linked.MTime = snapshot.Time{Sec: -5, Nsec: 999_999_999}
	sparse := s.File("sparse", []byte("data"))
	sparse.Ref, _ = snapshot.BuildFile([]snapshot.Piece{{Size: 8192}, {Ref: sparse.Ref, Size: 4}}, s.Sink)
	sparse.Size += 8192
	return s, s.Root(s.Dir("",
		s.Dir("empty"), s.File("large", text.Bytes()), linked, s.Dir("many", many...), sparse,
		snapshot.Entry{Name: "sym\xff", Type: snapshot.TypeSymlink, Mode: 0o777, Target: "../x", MTime: snapshot.Time{Sec: 1 << 33}},
	), []byte("a transcript\n"))
}

func packOf(tb testing.TB, objects []snapshot.Object) []byte {
	tb.Helper()
	var pack bytes.Buffer
	w := snapshot.NewPackWriter(&pack)
	for _, o := range objects {
		if err := w.Add(o); err != nil {
			tb.Fatal(err)
		}
	}
	if _, err := w.Finish(); err != nil || w.Size() != int64(pack.Len()) {
		tb.Fatalf("pack of %d bytes claims %d: %v", pack.Len(), w.Size(), err)
	}
	return pack.Bytes()
}

// unpack verifies all of a pack, and returns its objects in a Store.
func unpack(pack []byte, objects int) (*snapshottest.Store, error) {
	s := snapshottest.NewStore()
	var damage error
	tail := pack[max(0, int64(len(pack))-snapshot.PackTailSize(objects)):]
	err := snapshot.ReadPackIndex(tail, int64(len(pack)), func(h snapshot.Header, offset uint32) {
		content, err := new(snapshot.Opener).Open(snapshot.Object{Header: h, Stored: pack[offset : offset+h.StoredSize]})
		damage = errors.Join(damage, err)
		s.Add(h.Kind, content)
	})
	return s, errors.Join(err, damage)
}

func fixture(t *testing.T, name string, today []byte) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if *create && errors.Is(err, os.ErrNotExist) {
		data = today
		err = os.WriteFile("testdata/"+name, today, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The fixtures are stored data of version 1. They must never be rewritten.
func TestVersion1IsPinned(t *testing.T) {
	s, root := sample()
	if want := string(fixture(t, "v1.root", []byte(root.String()+"\n"))); root.String()+"\n" != want {
		t.Fatalf("the sample's root is %s, and was %s: an encoding or a cut point has changed", root, want)
	}
	for kind := snapshot.KindChunk; kind <= snapshot.KindRoot; kind++ {
		if !slices.ContainsFunc(s.Objects, func(o snapshot.Object) bool { return o.Kind == kind }) {
			t.Errorf("the sample has no object of kind %d", kind)
		}
	}
	stream := fixture(t, "v1.stream", snapshottest.Stream(snapshot.Hash{}, s.Objects...))
	if got, err := snapshottest.NewStore().Put(bytes.NewReader(stream), snapshot.Limits{}); err != nil || got != root {
		t.Errorf("the stored stream gives root %s, %v", got, err)
	}
	unpacked, err := unpack(fixture(t, "v1.pack", packOf(t, s.Objects)), len(s.Objects))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(unpacked.Get(root), s.Get(root)) {
		t.Error("the stored pack holds another tree")
	}
}

func TestEveryFlippedOrMissingByteIsCaught(t *testing.T) {
	s := snapshottest.NewStore()
	s.Root(s.Dir("", s.File("a", bytes.Repeat([]byte("compressible "), 50)), s.File("b", []byte("raw"))), []byte("hello"))
	pack := packOf(t, s.Objects)
	stream := snapshottest.Stream(snapshot.Hash{}, s.Objects...)
	flip := func(data []byte, i int) []byte {
		data = bytes.Clone(data)
		data[i] ^= 1 << (i % 8)
		return data
	}
	for i := range pack {
		for _, bad := range [][]byte{flip(pack, i), pack[:i]} {
			if _, err := unpack(bad, len(s.Objects)); !errors.Is(err, snapshot.ErrDamaged) {
				t.Fatalf("pack altered at byte %d: %v", i, err)
			}
		}
	}
	for i := range stream {
		if i >= 9 && i < 41 {
			continue // the base, which checkpointd compares with the parent's root
		}
		want := snapshot.ErrDamaged
		if _, err := snapshottest.NewStore().Put(bytes.NewReader(stream[:i]), snapshot.Limits{}); !errors.Is(err, want) {
			t.Fatalf("stream cut at byte %d: %v", i, err)
		}
		if i == 8 {
			want = snapshot.ErrVersion
		}
		if _, err := snapshottest.NewStore().Put(bytes.NewReader(flip(stream, i)), snapshot.Limits{}); !errors.Is(err, want) {
			t.Fatalf("stream flipped at byte %d: %v", i, err)
		}
	}
}

func TestHostileTreesAreRefused(t *testing.T) {
	for _, h := range snapshottest.HostileTrees() {
		t.Run(h.Name, func(t *testing.T) {
			stream := snapshottest.Stream(snapshot.Hash{}, h.Store.Objects...)
			if _, err := snapshottest.NewStore().Put(bytes.NewReader(stream), snapshot.Limits{}); !errors.Is(err, h.Want) {
				t.Errorf("verify: got %v, want %v", err, h.Want)
			}
			if _, err := h.Store.Walk(h.Root, snapshot.Limits{Entries: 2000}); !errors.Is(err, h.Want) {
				t.Errorf("walk: got %v, want %v", err, h.Want)
			}
		})
	}
}

func TestCompressionBombIsRefused(t *testing.T) {
	small := make([]byte, 4096)
	o := snapshot.Seal(snapshot.RefOf(snapshot.KindChunk, small), make([]byte, 16<<20), nil)
	if _, err := snapshottest.NewStore().Put(bytes.NewReader(snapshottest.Stream(snapshot.Hash{}, o)), snapshot.Limits{}); !errors.Is(err, snapshot.ErrDamaged) {
		t.Errorf("with its true size: %v", err)
	}
	o.Size = uint32(len(small))
	if _, err := new(snapshot.Opener).Open(o); !errors.Is(err, snapshot.ErrDamaged) {
		t.Errorf("with a false size: %v", err)
	}
}

func TestFileOfTinyPiecesIsRefused(t *testing.T) {
	s := snapshottest.NewStore()
	file := s.File("a", []byte("x"))
	for range 12 {
		piece := snapshot.Piece{Ref: file.Ref, Size: file.Size}
		file.Ref, _ = snapshot.BuildFile([]snapshot.Piece{piece, piece}, s.Sink)
		file.Size *= 2
	}
	root := s.Root(s.Dir("", file), nil)
	limits := snapshot.Limits{Bytes: 1 << 20, Entries: 10}
	_, putErr := snapshottest.NewStore().Put(bytes.NewReader(snapshottest.Stream(snapshot.Hash{}, s.Objects...)), limits)
	_, walkErr := s.Walk(root, limits)
	if !errors.Is(putErr, snapshot.ErrLimit) || !errors.Is(walkErr, snapshot.ErrLimit) {
		t.Errorf("verify: %v; walk: %v", putErr, walkErr)
	}
}

func TestSmallChangesAddFewBytes(t *testing.T) {
	s := snapshottest.NewStore()
	added := func(change func()) int {
		before := len(s.Objects)
		change()
		return len(packOf(t, s.Objects[before:]))
	}
	entries := make([]snapshot.Entry, 50_000)
	for i := range entries {
		name := fmt.Sprintf("file-%06d.txt", 2*i)
		entries[i] = snapshot.Entry{Name: name, Type: snapshot.TypeFile, Size: 9, Ref: snapshot.RefOf(snapshot.KindChunk, []byte(name))}
	}
	s.Dir("", entries...)
	if n := added(func() { s.Dir("", slices.Insert(entries, 100, s.File("file-000199.txt", []byte("new")))...) }); n > 32<<10 {
		t.Errorf("one more file in a directory of 50,000 adds %d bytes", n)
	}
	content := snapshottest.Random(1, 16<<20)
	s.File("large", content)
	if n := added(func() { s.File("large", slices.Insert(content, 1<<20, 'x')) }); n > 512<<10 {
		t.Errorf("one more byte in a large file adds %d bytes", n)
	}
}

// FuzzObject feeds the decoders through the Verifier and the Walker, which must
// agree on whether a tree is sound.
func FuzzObject(f *testing.F) {
	base, _ := sample()
	for _, o := range base.Objects {
		if content, _ := base.Content(o.Hash); o.Kind != snapshot.KindChunk {
			f.Add(uint8(o.Kind-snapshot.KindList), content)
		}
	}
	limits := snapshot.Limits{Bytes: 1 << 24, Entries: 5000}
	whole := snapshottest.Stream(snapshot.Hash{}, base.Objects...)
	f.Fuzz(func(t *testing.T, choice uint8, content []byte) {
		s := snapshottest.NewStore()
		if _, err := s.Put(bytes.NewReader(whole), limits); err != nil {
			t.Fatal(err)
		}
		ref := s.Add(snapshot.KindList+snapshot.Kind(choice%4), content)
		verifier := snapshot.Verifier{Holdings: s, Limits: limits}
		summary, verifyErr := verifier.Summarize(ref)
		root := ref.Hash
		if ref.Kind == snapshot.KindList {
			root = s.Root(s.Dir("", snapshot.Entry{Name: "a", Type: snapshot.TypeFile, Size: max(1, summary.Bytes), Ref: ref}), nil)
		} else if ref.Kind != snapshot.KindRoot {
			root = s.Root(snapshot.Entry{Ref: ref}, nil)
		}
		if _, walkErr := s.Walk(root, limits); (verifyErr == nil) != (walkErr == nil) {
			t.Fatalf("verify: %v; walk: %v", verifyErr, walkErr)
		}
	})
}

func FuzzStream(f *testing.F) {
	for _, h := range snapshottest.HostileTrees()[:12] {
		f.Add(snapshottest.Stream(snapshot.Hash{}, h.Store.Objects...))
	}
	sound, _ := sample()
	f.Add(snapshottest.Stream(snapshot.Hash{}, sound.Objects...))
	limits := snapshot.Limits{Bytes: 1 << 24, Entries: 5000}
	f.Fuzz(func(t *testing.T, stream []byte) {
		s := snapshottest.NewStore()
		root, err := s.Put(bytes.NewReader(stream), limits)
		if err == nil {
			_, err = s.Walk(root, limits)
			if err != nil {
				t.Fatalf("a verified tree cannot be walked: %v", err)
			}
		} else if !errors.Is(err, snapshot.ErrDamaged) && !errors.Is(err, snapshot.ErrLimit) && !errors.Is(err, snapshot.ErrVersion) {
			t.Fatalf("an error of no known kind: %v", err)
		}
	})
}

func FuzzPack(f *testing.F) {
	s := snapshottest.NewStore()
	s.Root(s.Dir("", s.File("a", make([]byte, 500))), nil)
	f.Add(packOf(f, s.Objects), uint8(len(s.Objects)))
	f.Fuzz(func(t *testing.T, pack []byte, objects uint8) {
		if _, err := unpack(pack, int(objects)); err != nil && !errors.Is(err, snapshot.ErrDamaged) {
			t.Fatalf("an error of no known kind: %v", err)
		}
	})
}

// FuzzOpen gives the right checksum, so that the bytes reach the decompressor.
func FuzzOpen(f *testing.F) {
	content := bytes.Repeat([]byte("some text "), 100)
	sealed := snapshot.Seal(snapshot.RefOf(snapshot.KindChunk, content), content, nil)
	f.Add(sealed.Stored)
	f.Fuzz(func(t *testing.T, stored []byte) {
		o := snapshot.Object{Header: sealed.Header, Stored: stored}
		o.StoredSize = uint32(len(stored))
		o.CRC = crc32.Checksum(stored, crc32.MakeTable(crc32.Castagnoli))
		if got, err := new(snapshot.Opener).Open(o); err == nil && !bytes.Equal(got, content) {
			t.Fatal("other content passed for the object")
		}
	})
}
