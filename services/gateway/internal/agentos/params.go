package agentos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

const (
	maxFormParts = 256
	maxPage      = 1000
)

// params reads the fields of a form or a query, and keeps the first error in err.
// An empty value counts as absent.
type params struct {
	values url.Values
	files  []upload
	place  string
	err    error
}

// upload is a file part of a multipart form.
type upload struct {
	field, name, contentType string
	data                     []byte
}

func query(r *http.Request) *params { return &params{values: r.URL.Query(), place: "query"} }

// form reads a URL-encoded or multipart body. Any other has no fields.
func form(r *http.Request) *params {
	p := &params{values: url.Values{}, place: "body"}
	var err error
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "application/x-www-form-urlencoded":
		err = p.readURLEncoded(r.Body)
	case "multipart/form-data":
		err = p.readMultipart(r)
	}
	if err != nil {
		p.err = edge.BodyError(err)
	}
	for name, values := range p.values {
		if !utf8.ValidString(name + " " + strings.Join(values, " ")) {
			p.addError("string_unicode", name, "Input should be UTF-8 text")
		}
	}
	return p
}

// readURLEncoded is as lenient as FastAPI, since `curl -d` sends ; and % as they were typed.
func (p *params) readURLEncoded(body io.Reader) error {
	text, err := io.ReadAll(bom.NewReader(body))
	for field := range strings.SplitSeq(string(text), "&") {
		if name, value, _ := strings.Cut(field, "="); name != "" {
			p.values.Add(unescape(name), unescape(value))
		}
	}
	return err
}

func unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(code)
				i += 2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

func (p *params) readMultipart(r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	for range maxFormParts {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			p.values.Add(part.FormName(), string(data))
		} else {
			p.files = append(p.files, upload{part.FormName(), part.FileName(), part.Header.Get("Content-Type"), data})
		}
	}
	return errors.New("it has too many parts")
}

func (p *params) addError(kind, name, message string) {
	p.err = cmp.Or(p.err, invalidField(kind, p.place, name, message))
}

func (p *params) text(name string) string { return p.values.Get(name) }

func (p *params) required(name string) string {
	if p.text(name) == "" {
		p.err = cmp.Or(p.err, missingField(p.place, name))
	}
	return p.text(name)
}

func (p *params) boolean(name string, absent bool) bool {
	switch strings.ToLower(strings.TrimSpace(p.text(name))) {
	case "":
		return absent
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off":
		return false
	}
	p.addError("bool_parsing", name, "Input should be a valid boolean: true or false")
	return absent
}

func (p *params) integer(name string, absent, least, most int64) int64 {
	text := strings.TrimSpace(p.text(name))
	if text == "" {
		return absent
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		p.addError("int_parsing", name, "Input should be a whole number from "+strconv.FormatInt(least, 10)+" to "+strconv.FormatInt(most, 10))
		return absent
	}
	return n
}

// jsonObject reads a field that holds JSON as text.
func (p *params) jsonObject(name string) *structpb.Struct {
	text := strings.TrimSpace(bom.Strip(p.text(name)))
	if text == "" || text == "null" {
		return nil
	}
	value := &structpb.Struct{}
	if value.UnmarshalJSON([]byte(text)) != nil {
		p.err = cmp.Or(p.err, badRequest(`%s must be a JSON object, such as {"key": "value"}`, name))
	}
	return value
}

// statuses reads a repeatable filter whose values are those of names, in any letter case.
func (p *params) statuses(names map[apiv1.RunStatus]string) (statuses []apiv1.RunStatus) {
	for word := range strings.FieldsFuncSeq(strings.Join(p.values["status"], ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		found := apiv1.RunStatus_RUN_STATUS_UNSPECIFIED
		var known []string
		for status := apiv1.RunStatus(1); names[status] != ""; status++ {
			known = append(known, names[status])
			if strings.EqualFold(names[status], word) {
				found = status
			}
		}
		if found == apiv1.RunStatus_RUN_STATUS_UNSPECIFIED {
			p.err = cmp.Or(p.err, badRequest("status cannot be %.40q: use %s", word, strings.Join(known, ", ")))
		}
		statuses = append(statuses, found)
	}
	return statuses
}

// paging is AgentOS's numbered pages.
type paging struct {
	limit, page int32
	orderBy     string
}

// paging reads limit, page, sort_by and sort_order. fields maps the values of sort_by to ours.
func (p *params) paging(fields map[string]string) paging {
	field, known := fields[strings.ToLower(cmp.Or(p.text("sort_by"), "created_at"))]
	if !known {
		p.addError("enum", "sort_by", "Input should be a field such as created_at or updated_at")
	}
	order := strings.ToLower(cmp.Or(p.text("sort_order"), "desc"))
	if order != "asc" && order != "desc" {
		p.addError("enum", "sort_order", "Input should be asc or desc")
	}
	return paging{limit: int32(p.integer("limit", 20, 1, maxPage)), page: int32(p.integer("page", 1, 1, 1_000_000)), orderBy: field + " " + order}
}

// fill gathers one page. fetch may return fewer rows than asked for, with a token for the rest.
func (g paging) fill(fetch func(size, skip int32, token string) (rows []object, next string, total int32, err error)) (object, error) {
	data, next, total, err := fetch(g.limit, (g.page-1)*g.limit, "")
	for err == nil && next != "" && len(data) < int(g.limit) {
		var more []object
		more, next, total, err = fetch(g.limit-int32(len(data)), 0, next)
		data = append(data, more...)
	}
	return object{"data": data, "meta": object{
		"page": g.page, "limit": g.limit, "total_count": total, "total_pages": (total + g.limit - 1) / g.limit, "search_time_ms": 0,
	}}, err
}

// allPages reads a list to its end.
func allPages[T any](fetch func(token string) (items []T, next string, err error)) (all []T, err error) {
	token := ""
	for {
		var items []T
		items, token, err = fetch(token)
		all = append(all, items...)
		if err != nil || token == "" {
			return all, err
		}
	}
}

// readJSON decodes a request's body, which may be empty.
func readJSON(r *http.Request, into any) error {
	body, err := io.ReadAll(bom.NewReader(r.Body))
	if err != nil {
		return edge.BodyError(err)
	}
	body = bytes.TrimSpace(body)
	if len(body) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return invalidField("string_unicode", "body", "", "The body should be UTF-8 text")
	}
	err = json.Unmarshal(body, into)
	if err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalidField("type_error", "body", wrong.Field, "Input should not be a JSON "+wrong.Value)
	}
	return invalidField("json_invalid", "body", "", "The body should be a JSON object, in which config, metadata, session_state and summary are objects too")
}
