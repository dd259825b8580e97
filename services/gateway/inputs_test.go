package gateway_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"
	"testing"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

type file struct{ name, label, data string }

// upload submits a background run of session s with these files.
func (g replica) upload(key string, files ...file) document {
	g.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range map[string]string{"message": "look", "session_id": "s", "stream": "false", "background": "true"} {
		_ = form.WriteField(name, value)
	}
	for _, f := range files {
		part := must(form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {mime.FormatMediaType("form-data", map[string]string{"name": "files", "filename": f.name})}, "Content-Type": {f.label},
		}))
		must(part.Write([]byte(f.data)))
	}
	_ = form.Close()
	return g.call("POST /agents/coder/runs", body.String(), "Content-Type", form.FormDataContentType(), "Idempotency-Key", key)
}

func TestAttachmentsAreNamedSafelyAndKept(t *testing.T) {
	g := start(t, "")
	files := []file{
		{"../../etc/passwd", "text/plain", "a"}, {`C:\Users\me\Notes.txt`, "text/plain", "b"}, {"notes.txt", "x/unknown", "c"},
		{"..", "application/octet-stream", png}, {"two\nlines", "", ""}, {"app.ts", "video/mp2t", "let x = 1"},
		{strings.Repeat("é", 300) + ".pdf", "audio/mpeg", "%PDF-1.7"},
	}
	id := g.upload("key", files...).is(202).get("run_id")
	g.call("GET /v1/runs/"+id, "").is(200,
		"attachments.0.name=passwd", "attachments.1.name=Notes.txt", "attachments.2.name=notes-2.txt", "attachments.3.name=attachment.png",
		"attachments.4.name=two_lines", "attachments.5.name=app.ts", "attachments.6.name="+strings.Repeat("é", 100)+".pdf",
		"attachments.0.size_bytes=1", "attachments.0.data=")

	run := g.Claim()
	execution := must(g.db.GetExecution(t.Context(), run.Lease))
	for i, stored := range must(g.db.Attachments(t.Context(), run.Lease.Run, execution.Submission)) {
		equal(t, stored.GetName(), string(stored.GetData()), files[i].data)
	}
	g.upload("key", files...).is(202, "run_id="+id)
	files[0].data = "A"
	g.upload("key", files...).is(409)
}

func TestAttachmentsOnEveryRoute(t *testing.T) {
	g := start(t, "")
	encoded := base64.StdEncoding.EncodeToString([]byte(png))
	images := `[{"id": "1", "content": "` + encoded + `", "format": "png"}]`
	texts := `[{"content": "plain", "mime_type": "text/csv", "filename": "a.csv"}]`
	form := url.Values{"message": {"look"}, "stream": {"false"}, "background": {"true"}, "images": {images}, "input_files": {texts}}
	for _, id := range []string{
		g.call("POST /agents/coder/runs", form.Encode()).is(202).get("run_id"),
		g.socket().ask(`{"action": "start-agent", "agent_id": "coder", "message": "look", "images": %s, "files": %s}`, images, texts).get("run_id"),
		g.call("POST /v1/runs", `{"agent_id": "coder", "message": "look", "attachments": [{"data": "`+encoded+`"}, {"name": "a.csv", "data": "cGxhaW4="}]}`).is(200).get("id"),
	} {
		g.call("GET /v1/runs/"+id, "").is(200,
			"attachments.0.name=attachment.png", fmt.Sprint("attachments.0.size_bytes=", len(png)), "attachments.1.name=a.csv", "attachments.1.size_bytes=5")
	}
}

func TestRefusedAttachmentsLeaveNothing(t *testing.T) {
	t.Parallel()
	for yaml, limit := range map[string]int{"": 20 << 20, "gateway: {max_attachment_bytes: 512KiB}": 512 << 10} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			g := start(t, yaml)
			many := make([]file, 17)
			for i := range many {
				many[i] = file{"a", "text/plain", "a"}
			}
			g.upload("", many...).is(400)
			g.upload("", file{"a", "", strings.Repeat("a", limit)}, file{"b", "", "b"}).is(400)
			g.upload("", file{"talk.mp3", "audio/mpeg", "words"}).is(400)
			g.upload("", file{"talk.bin", "application/octet-stream", "RIFF\x00\x00\x00\x00WAVEfmt "}).is(400)
			for _, field := range []string{
				`images=[{"url":"https://example.com/a.png"}]`, `input_files=[{"filepath":"/etc/passwd"}]`, `files=/etc/passwd`,
				`images=[{"content":"AA==","media_reference":{"id":"x"}}]`, `images=[{"content":"not base64!"}]`, `audio=[{"content":"AA=="}]`, `videos=[{"content":"AA=="}]`,
			} {
				g.call("POST /agents/coder/runs", "message=look&"+field).is(400)
			}
			g.call("GET /v1/sessions", "").is(200, "total_size=0")
			g.upload("", append(many[:15], file{"big", "", strings.Repeat("a", limit-15)})...).is(202)
		})
	}
}

func TestOutputSchemaIsCheckedAtSubmission(t *testing.T) {
	g := start(t, "")
	const form = "message=go&stream=false&background=true&output_schema="
	g.call("POST /agents/coder/runs", form+`{"type":7}`).is(422, "detail.0.loc.1=output_schema")
	g.call("POST /agents/coder/runs", form+`{"type":"object"}`).is(202)
}

func TestCommandsNeedTheirOwnScope(t *testing.T) {
	g := start(t, "auth: {jwt: {secret_env: SECRET}}\nqueue: {max_attempts: 3}")
	const request = `{"agent_id": "coder", "command": {"script": "make test"%s}}`
	g.user("ann", "agents:run", "agents:read").call("POST /v1/runs", fmt.Sprintf(request, "")).is(403)
	ann := g.user("ann", "agents:run", "agents:coder:exec")
	ann.call("POST /v1/runs", fmt.Sprintf(request, `, "secrets": ["ANTHROPIC_API_KEY"]`)).is(400)
	ann.call("POST /v1/runs", fmt.Sprintf(request, `, "timeout_seconds": "NaN"`)).is(400)
	id := ann.call("POST /v1/runs", fmt.Sprintf(request, "")).is(200, "message=make test", "command.script=make test").get("id")
	g.user("root", "agent_os:admin").call("GET /v1/tickets/"+id, "").is(200, "max_attempts=1")
}
