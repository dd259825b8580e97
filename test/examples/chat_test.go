//go:build integration

package examples

import (
	"bufio"
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"strings"
	"testing"
)

// browser is one signed-in tenant.
type browser struct {
	t *testing.T
	http.Client
}

func (b *browser) read(response *http.Response, err error) (int, string) {
	b.t.Helper()
	must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(b.t, err)
	return response.StatusCode, string(body)
}

func (b *browser) page(url string) string {
	b.t.Helper()
	status, body := b.read(b.Get(url))
	if status != http.StatusOK {
		b.t.Fatalf("GET %s: %d: %s", url, status, body)
	}
	return body
}

func (b *browser) send(url, message, upload string) (*http.Response, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(b.t, form.WriteField("message", message))
	if upload != "" {
		file, err := form.CreateFormFile("files", "plan.txt")
		must(b.t, err)
		_, err = io.WriteString(file, upload)
		must(b.t, err)
	}
	must(b.t, form.Close())
	return b.Post(url, form.FormDataContentType(), &body)
}

func (w *world) testChat(t *testing.T) {
	t.Parallel()
	server := w.command(t, "chat", "-listen", "127.0.0.1:0")
	server.Stderr = t.Output()
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	links, site := bufio.NewReader(stdout), ""
	signIn := func() *browser {
		line, err := links.ReadString('\n')
		must(t, err)
		name, link, _ := strings.Cut(strings.TrimSpace(line), ": ")
		site, _, _ = strings.Cut(link, "/sign-in/")
		b := &browser{t: t}
		b.Jar, _ = cookiejar.New(nil)
		contains(t, b.page(link), "<h1>"+name+"</h1>")
		return b
	}
	acme, globex := signIn(), signIn()

	// The page shows the first words while the model is still held back.
	defer w.model.Release("chat")
	response, err := acme.send(site, "@run tr a-z A-Z < .agno/uploads/*/plan.txt > loud.txt\n@say <b>Shouted</b> it. Streaming\n@hold chat", "secret plan")
	must(t, err)
	defer response.Body.Close()
	chat, streamed := response.Request.URL.String(), ""
	for buffer := make([]byte, 4096); !strings.Contains(streamed, `class="answer">&lt;b&gt;Shouted`); {
		n, err := response.Body.Read(buffer)
		streamed += string(buffer[:n])
		if err != nil {
			t.Fatalf("%v, after:\n%s", err, streamed)
		}
	}
	w.model.Release("chat")
	_, rest := acme.read(response, nil)
	contains(t, rest, `http-equiv="refresh"`)

	page := acme.page(chat)
	contains(t, page, `class="answer">&lt;b&gt;Shouted`, "<small>plan.txt</small>", "<form")
	link := regexp.MustCompile(`href="([^"]*)">loud.txt`).FindStringSubmatch(page)
	if link == nil {
		t.Fatalf("there is no link to the file in:\n%s", page)
	}
	file := site + html.UnescapeString(link[1])
	if got := acme.page(file); got != "SECRET PLAN" {
		t.Errorf("the file holds %q", got)
	}

	for what, request := range map[string]func() (*http.Response, error){
		"read the chat":     func() (*http.Response, error) { return globex.Get(chat) },
		"download its file": func() (*http.Response, error) { return globex.Get(file) },
		"write to it":       func() (*http.Response, error) { return globex.send(chat, "@recall", "") },
	} {
		if status, body := globex.read(request()); status != http.StatusNotFound {
			t.Errorf("the other tenant tried to %s, and got %d: %s", what, status, body)
		}
	}
	if status, _ := acme.read(http.Get(chat)); status != http.StatusUnauthorized {
		t.Errorf("with no sign-in, the chat gave %d", status)
	}

	response, err = globex.send(site, "@run echo $(ls -A | wc -l) files here", "")
	globex.read(response, err)
	own := globex.page(response.Request.URL.String())
	contains(t, own, "0 files here")
	if strings.Contains(own, strings.TrimPrefix(chat, site)) {
		t.Errorf("the other tenant's list has the chat:\n%s", own)
	}
	acme.read(acme.send(chat, "@run cat loud.txt", ""))
	contains(t, acme.page(chat), "SECRET PLAN")
}
