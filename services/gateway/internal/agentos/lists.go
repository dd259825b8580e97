package agentos

import (
	"bufio"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
)

// startBytes is how much of a long answer is gathered before any is sent. Until then, an error can still be answered as one.
const startBytes = 32 << 10

// rows passes each row of a list to add, reading one page at a time. It stops at the first error.
type rows func(add func(object) error) error

// eachItem calls use with every item of a list, and holds one page at a time.
func eachItem[T any](fetch func(token string) (items []T, next string, err error), use func(T) error) error {
	token := ""
	for {
		items, next, err := fetch(token)
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := use(item); err != nil {
				return err
			}
		}
		if next == "" {
			return nil
		}
		token = next
	}
}

// rowsOf converts every item of a list.
func rowsOf[T any](fetch func(token string) (items []T, next string, err error), convert func(T) object) rows {
	return func(add func(object) error) error {
		return eachItem(fetch, func(item T) error { return add(convert(item)) })
	}
}

// longReply writes JSON that has a list of any length, as AgentOS answers with a whole session at once.
type longReply struct {
	w          http.ResponseWriter
	code       int
	hasStarted bool
	buffer     *bufio.Writer
	encoder    *json.Encoder
	hasMember  bool
}

func newLongReply(w http.ResponseWriter, code int) *longReply {
	r := &longReply{w: w, code: code}
	r.buffer = bufio.NewWriterSize(r, startBytes)
	r.encoder = json.NewEncoder(r.buffer)
	r.encoder.SetEscapeHTML(false)
	return r
}

// Write is for the buffer alone.
func (r *longReply) Write(data []byte) (int, error) {
	if !r.hasStarted {
		r.hasStarted = true
		r.w.Header().Set("Content-Type", "application/json")
		r.w.WriteHeader(r.code)
	}
	return r.w.Write(data)
}

// punctuate drops its error, since the buffer repeats it for the next value.
func (r *longReply) punctuate(text string) { _, _ = r.buffer.WriteString(text) }

func (r *longReply) list(list rows) error {
	r.punctuate("[")
	separator := ""
	err := list(func(row object) error {
		r.punctuate(separator)
		separator = ","
		return r.encoder.Encode(row)
	})
	r.punctuate("]")
	return err
}

// member begins a member of the reply's object. Its name must need no escape.
func (r *longReply) member(name string) {
	if r.hasMember {
		r.punctuate(`,"` + name + `":`)
		return
	}
	r.hasMember = true
	r.punctuate(`{"` + name + `":`)
}

func (r *longReply) members(o object) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		r.member(name)
		if err := r.encoder.Encode(o[name]); err != nil {
			return err
		}
	}
	return nil
}

// end returns err if nothing has been sent. Otherwise an error cuts the connection, so that the body cannot look whole.
func (r *longReply) end(err error) error {
	if err != nil && r.hasStarted {
		panic(http.ErrAbortHandler)
	} else if err != nil {
		return err
	}
	if r.hasMember {
		r.punctuate("}")
	}
	r.punctuate("\n")
	_ = r.buffer.Flush()
	return nil
}

// replyList answers with an array.
func replyList(w http.ResponseWriter, list rows) error {
	out := newLongReply(w, http.StatusOK)
	return out.end(out.list(list))
}

// replyPage answers with one of AgentOS's numbered pages. fetch may return fewer items than asked for, with a token for the rest.
func replyPage[T any](w http.ResponseWriter, g paging, convert func(T) object, fetch func(size, skip int32, token string) (items []T, next string, total int32, err error)) error {
	var fetched, total int32
	fetchRest := func(token string) (items []T, next string, err error) {
		var skip int32
		if token == "" {
			skip = (g.page - 1) * g.limit
		}
		items, next, total, err = fetch(g.limit-fetched, skip, token)
		fetched += int32(len(items))
		if fetched >= g.limit {
			next = ""
		}
		return items, next, err
	}
	out := newLongReply(w, http.StatusOK)
	out.member("data")
	if err := out.list(rowsOf(fetchRest, convert)); err != nil {
		return out.end(err)
	}
	return out.end(out.members(object{"meta": object{
		"page": g.page, "limit": g.limit, "total_count": total, "total_pages": (total + g.limit - 1) / g.limit, "search_time_ms": 0,
	}}))
}
