package agentos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

const (
	maxFormParts  = 256
	maxFormFields = 1000
	maxPage       = 1000
)

// jsonFields are the fields of a form whose text is decoded as JSON here.
var jsonFields = []string{"metadata", "factory_input", "images", "files", "input_files", "audio", "videos", "tools", "requirements", "step_requirements", "session_state"}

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

// form reads a URL-encoded or multipart body. Any other has no fields. method is the one of the API that the body is for.
func form(r *http.Request, method string) *params {
	p := &params{values: url.Values{}, place: "body"}
	switch mediaType, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "application/x-www-form-urlencoded":
		p.err = p.readURLEncoded(r, method)
	case "multipart/form-data":
		p.err = p.readMultipart(r, method, options["boundary"])
	}
	var valuesInJSON int64
	for name, values := range p.values {
		if !utf8.ValidString(name) || slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
			p.addError("string_unicode", name, "Input should be UTF-8 text")
		}
		if slices.Contains(jsonFields, name) {
			valuesInJSON += admission.CountJSONText(values[0])
		}
	}
	if err := admission.From(r.Context()).CheckValues(valuesInJSON); err != nil {
		return &params{place: p.place, err: err}
	}
	return p
}

// readURLEncoded is as lenient as FastAPI, since `curl -d` sends ; and % as they were typed.
func (p *params) readURLEncoded(r *http.Request, method string) error {
	body, err := edge.ReadBody(r, edge.Content{Method: method, IsText: true, Count: admission.CountForm})
	if err != nil {
		return err
	}
	fields := 0
	for field := range bytes.SplitSeq(body, []byte("&")) {
		name, value, _ := bytes.Cut(field, []byte("="))
		if len(name) == 0 {
			continue
		}
		fields++
		if fields > maxFormFields {
			return edge.BodyError(errors.New("it has too many fields"))
		}
		p.values.Add(unescape(name), unescape(value))
	}
	return nil
}

func unescape(text []byte) string {
	var out strings.Builder
	out.Grow(len(text) - 2*min(bytes.Count(text, []byte("%")), len(text)/3))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(string(text[i+1:i+3]), 16, 8); err == nil {
				c = byte(code)
				i += 2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

func (p *params) readMultipart(r *http.Request, method, boundary string) error {
	body, err := edge.ReadBody(r, edge.Content{Method: method, Count: admission.CountForm})
	if err != nil {
		return err
	}
	if err := p.readParts(multipart.NewReader(bytes.NewReader(body), boundary)); err != nil {
		return edge.BodyError(err)
	}
	return nil
}

func (p *params) readParts(parts *multipart.Reader) error {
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

// readJSON decodes a request's body, which may be empty. method is the one of the API that the body is for.
func readJSON(r *http.Request, method string, into any) error {
	body, err := edge.ReadBody(r, edge.Content{Method: method, IsText: true, Count: admission.CountJSON})
	if err != nil {
		return err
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
