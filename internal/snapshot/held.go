package snapshot

import "io"

// HeldStream writes the restore stream for a reader that has an earlier workspace on its disk. Call
// its methods once each, in the order in which they are declared. The stream's base is the root of the
// held checkpoint without its conversations.
type HeldStream struct {
	stream     *StreamWriter
	held, want Root
}

// NewHeldStream starts the stream that leads from held to want.
func NewHeldStream(w io.Writer, held, want Root) *HeldStream {
	held = held.WithoutConversations()
	return &HeldStream{NewStreamWriter(w, held.Seal().Hash), held, want}
}

// Verified returns an object together with its content, which it has checked against the hash.
type Verified func(ref Ref) (Object, []byte, error)

// Conversations writes the wanted root and its conversations, as a restore stream has them.
func (s *HeldStream) Conversations(want Verified) error {
	if err := s.stream.Write(s.want.Seal()); err != nil {
		return err
	}
	send := s.sending(want)
	return send.ReachFrom(s.want.Conversations, func(ref Ref) (bool, error) {
		if ref.Kind != KindChunk {
			return true, nil
		}
		_, err := send(ref)
		return false, err
	})
}

// Outline writes the held root, and all of its workspace but the chunks.
func (s *HeldStream) Outline(held Verified) error {
	if err := s.stream.Write(s.held.Seal()); err != nil {
		return err
	}
	return s.sending(held).ReachFrom(s.held.Workspace.Ref, func(Ref) (bool, error) { return true, nil })
}

// Update writes what differs between the two workspaces, and ends the stream. u needs only its Sources, Limits and Dir.
func (s *HeldStream) Update(u Update) error {
	u.Links = true
	if err := u.send(s.stream, s.held.Workspace.Ref, s.want.Workspace.Ref); err != nil {
		return err
	}
	return s.stream.Flush()
}

// sending returns a Tree that writes each object that it reads.
func (s *HeldStream) sending(read Verified) Tree {
	return func(ref Ref) ([]byte, error) {
		// A root whose conversations were taken out names this, though no pack need hold it.
		if ref == EmptyDir {
			return nil, s.stream.Write(Seal(ref, nil, nil))
		}
		o, content, err := read(ref)
		if err != nil {
			return nil, err
		}
		return content, s.stream.Write(o)
	}
}
