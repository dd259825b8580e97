// Package pages serves the console's files, and the page at / that leads to it. They need
// no token, since they hold nothing of any user's: the console calls the API like any client.
package pages

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

const (
	prefix = "/console/"
	index  = "index.html"

	rootPage = `<!doctype html><html lang="en"><meta http-equiv="refresh" content="0; url=console/"><title>Turnstead</title><a href="console/">Open the console</a></html>`
	// unbuiltPage takes the place of the console in a program that was built by `go build` alone.
	unbuiltPage = `<!doctype html><html lang="en"><title>Turnstead</title><p>This program was built without its console. Build it with <code>make build</code>.</html>`
)

// Options say what the console needs to know of its server.
type Options struct {
	Settings *configv1.Console
	AuthMode auth.Mode
	// Frames is the source expression that matches the previews' origins.
	Frames string
	Files  fs.FS
}

type pages struct {
	Options
	policy string
	files  map[string]*file
}

// file is compressed once, so that a slow reader holds no memory of its own.
type file struct {
	content    []byte
	compressed func() []byte
}

// Routes returns the routes, which are all public.
func Routes(options Options) (routes []edge.Route, err error) {
	add := func(pattern string, handler http.HandlerFunc) {
		refuse := func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), edge.Status(w.Header(), err))
		}
		routes = append(routes, edge.Route{Pattern: pattern, Public: true, Handler: handler, Refuse: refuse})
	}
	if options.Settings.GetDisabled() {
		add("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("Turnstead\n")) })
		return routes, nil
	}
	p := &pages{Options: options, policy: policyOf(options), files: map[string]*file{index: newFile([]byte(unbuiltPage))}}
	root := newFile([]byte(rootPage))
	add("GET /{$}", func(w http.ResponseWriter, r *http.Request) { p.send(w, r, index, root) })
	add("GET "+prefix+"settings.json", p.serveSettings)
	add("GET "+prefix, p.serveFile)
	return routes, p.load()
}

func (p *pages) load() error {
	if _, err := fs.Stat(p.Files, index); err != nil {
		return nil //nolint:nilerr // The console has not been built, and its page says so.
	}
	return fs.WalkDir(p.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(p.Files, name)
		p.files[name] = newFile(content)
		return err
	})
}

func newFile(content []byte) *file {
	return &file{content: content, compressed: sync.OnceValue(func() []byte {
		var compressed bytes.Buffer
		w := gzip.NewWriter(&compressed)
		// A write to memory does not fail.
		_, _ = w.Write(content)
		_ = w.Close()
		return compressed.Bytes()
	})}
}

// policyOf lets the console run only its own scripts, and call only its server and the identity provider.
// Frames are limited to previews, which also keeps a preview's page from navigating its frame to another host.
// Styles may be inline because the terminal writes its own, and an image from memory is a file of the workspace.
func policyOf(options Options) string {
	connect := []string{"'self'"}
	if oidc := options.Settings.GetOidc(); oidc != nil {
		for _, address := range append([]string{oidc.GetIssuer()}, oidc.GetOtherOrigins()...) {
			// The config has been checked.
			parsed, _ := url.Parse(address)
			connect = append(connect, parsed.Scheme+"://"+parsed.Host)
		}
	}
	return "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob:; connect-src " + strings.Join(connect, " ") +
		"; frame-src " + options.Frames + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

func (p *pages) serveSettings(w http.ResponseWriter, _ *http.Request) {
	settings := map[string]any{"auth": p.AuthMode}
	if oidc := p.Settings.GetOidc(); oidc != nil {
		settings["oidc"] = map[string]any{"issuer": oidc.GetIssuer(), "clientId": oidc.GetClientId(), "scopes": oidc.GetScopes(), "parameters": oidc.GetParameters()}
	}
	w.Header().Set("Cache-Control", "no-store")
	edge.WriteJSON(w, http.StatusOK, settings)
}

// serveFile answers any path that is no file with the page, which shows the view of that address.
func (p *pages) serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, prefix)
	switch found := p.files[name]; {
	case found != nil:
		p.send(w, r, name, found)
	case isAsset(name):
		http.NotFound(w, r)
	default:
		p.send(w, r, index, p.files[index])
	}
}

// isAsset reports whether a file has the hash of its content in its name.
func isAsset(name string) bool { return strings.HasPrefix(name, "assets/") }

func (p *pages) send(w http.ResponseWriter, r *http.Request, name string, f *file) {
	header := w.Header()
	header.Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	header.Set("Content-Security-Policy", p.policy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	if isAsset(name) {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	header.Add("Vary", "Accept-Encoding")
	content := f.content
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		content = f.compressed()
	}
	_, _ = w.Write(content)
}
