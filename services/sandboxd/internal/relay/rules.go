package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

const (
	maxDepth = 32
	maxKeys  = 256
	// maxName bounds a key, a type or a model, and is as much as is remembered of any other value.
	maxName = 1 << 10
)

var (
	errNotJSON    = errors.New("the request is not one JSON object")
	errLargeValue = fmt.Errorf("one text, image or file of a model call may have at most %d MiB", maxInMemory>>20)
)

// rules say what a request may not hold. They name keys in the form that fold gives.
type rules struct {
	// opaque keys hold the user's own data, in which the vendor sees no instruction.
	opaque []string
	// refused keys name stored objects or other servers.
	refused []string
	// inspect looks at each object once it has been read. It also gets the agent's vendor_tools.
	inspect func(o object, enabled []string) error
}

// object is one JSON object of a request.
type object struct {
	// parent is the key that it lies under, and empty for the request itself.
	parent string
	// members has the start of each string, each other scalar's value, and a json.Delim for the others.
	members map[string]any
}

// asks reports whether a member is anything but absent, null or false.
func (o object) asks(key string) bool { return o.members[key] != nil && o.members[key] != false }

// reader checks one request.
type reader struct {
	rules
	*json.Decoder
	enabled []string
}

// check reads a request as the most lenient parser would, and refuses what two
// parsers could read differently. It returns the request's own members.
func (r rules) check(body io.Reader, enabled []string) (object, error) {
	source := &window{from: transform.NewReader(body, encoding.UTF8Validator)}
	source.decoder = json.NewDecoder(source)
	source.decoder.UseNumber()
	request, err := reader{r, source.decoder, enabled}.request()
	if source.exceeded {
		return object{}, errLargeValue
	}
	return request, err
}

// window keeps a decoder, which holds each value in memory until it is whole, from holding more than maxInMemory.
type window struct {
	from     io.Reader
	decoder  *json.Decoder
	read     int64
	exceeded bool
}

func (w *window) Read(p []byte) (int, error) {
	held := w.read - w.decoder.InputOffset()
	if held > maxInMemory {
		w.exceeded = true
		return 0, errLargeValue
	}
	// After each read the decoder may scan all the white space that it holds again, so reads must be few.
	n, err := io.ReadFull(w.from, p[:min(int64(len(p)), maxInMemory+1-held)])
	w.read += int64(n)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// request reads all of the input.
func (r reader) request() (object, error) {
	if first, err := r.Token(); err != nil || first != json.Delim('{') {
		return object{}, errNotJSON
	}
	request, err := r.object("", 0)
	if err != nil {
		return object{}, err
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return object{}, errNotJSON
	}
	return request, nil
}

// fold gives one form to the spellings that some parser takes for the same key.
func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

// object reads the members and the end of an object.
func (r reader) object(parent string, depth int) (object, error) {
	o := object{parent, map[string]any{}}
	for r.More() {
		token, err := r.Token()
		spelled, ok := token.(string)
		if err != nil || !ok {
			return o, errNotJSON
		}
		if len(spelled) > maxName {
			return o, errors.New("a key of the request is too long")
		}
		key := fold(spelled)
		switch _, seen := o.members[key]; {
		case len(o.members) == maxKeys:
			return o, errors.New("an object of the request has too many keys")
		case seen || strings.ContainsFunc(spelled, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }):
			return o, fmt.Errorf("the key %.60q is repeated or ambiguous", spelled)
		case slices.Contains(r.refused, key):
			return o, fmt.Errorf("%.60q reaches past the sandbox, and is refused", spelled)
		case slices.Contains(r.opaque, key):
			o.members[key] = json.Delim('{')
			if r.Decode(&skipped{}) != nil {
				return o, errNotJSON
			}
		default:
			o.members[key], err = r.member(key, depth+1)
			if err != nil {
				return o, err
			}
		}
	}
	return o, cmp.Or(r.closing(), r.inspect(o, r.enabled))
}

// member reads the value of a key, and returns as much of it as the rules need.
func (r reader) member(key string, depth int) (any, error) {
	token, err := r.value(key, depth)
	text, isText := token.(string)
	number, _ := token.(json.Number)
	switch {
	case err != nil:
		return nil, err
	case key == "type" && !isText:
		return nil, errors.New("a type in the request is not a string")
	case len(number) > maxName, len(text) > maxName && (key == "type" || key == "model"):
		return nil, fmt.Errorf("the value of %.60q is too long", key)
	case len(text) > maxName:
		return strings.Clone(text[:maxName]), nil
	}
	return token, nil
}

// value reads a value, and returns its first token.
func (r reader) value(parent string, depth int) (json.Token, error) {
	token, err := r.Token()
	switch {
	case err != nil:
		return nil, errNotJSON
	case depth > maxDepth:
		return nil, errors.New("the request nests too deeply")
	case token == json.Delim('{'):
		_, err = r.object(parent, depth)
	case token == json.Delim('['):
		for r.More() {
			if _, err := r.value(parent, depth+1); err != nil {
				return nil, err
			}
		}
		err = r.closing()
	}
	return token, err
}

func (r reader) closing() error {
	if _, err := r.Token(); err != nil {
		return errNotJSON
	}
	return nil
}
