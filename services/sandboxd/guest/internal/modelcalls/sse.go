package modelcalls

import "bytes"

// splitter cuts a stream of server-sent events after each empty line, however the
// stream is divided into reads. Lines end in LF or CRLF. The zero value is ready for use.
type splitter struct {
	// event is the start of the next event, and lineStart the offset of its unfinished line.
	event     []byte
	lineStart int
}

// split returns the events that piece completes, byte for byte. After the last piece, all that is left is one too.
func (s *splitter) split(piece []byte, last bool) (events [][]byte) {
	for part := range bytes.Lines(piece) {
		s.event = append(s.event, part...)
		if part[len(part)-1] != '\n' {
			break
		}
		line := s.event[s.lineStart:]
		s.lineStart = len(s.event)
		if string(line) == "\n" || string(line) == "\r\n" {
			events = append(events, s.event)
			*s = splitter{}
		}
	}
	if last && len(s.event) > 0 {
		events = append(events, s.event)
		*s = splitter{}
	}
	return events
}

// unfinished returns how many bytes wait for the end of their event.
func (s *splitter) unfinished() int { return len(s.event) }

// eventData joins the data lines of an event. It leaves the space around them, which JSON ignores.
func eventData(event []byte) (data []byte) {
	for line := range bytes.Lines(event) {
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, value...)
		}
	}
	return data
}
