package main

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"log"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
)

// maxUpload is the gateway's default limit on a run's attachments.
const maxUpload = 20 << 20

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

type app struct {
	server string
	secret []byte
	// tenants gives a name for each pass.
	tenants map[string]string
}

func (a *app) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /sign-in/{pass}", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "pass", Value: r.PathValue("pass"), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	mux.Handle("GET /{$}", a.signedIn(show))
	mux.Handle("POST /{$}", a.signedIn(send))
	mux.Handle("GET /chats/{id}", a.signedIn(show))
	mux.Handle("POST /chats/{id}", a.signedIn(send))
	mux.Handle("GET /chats/{id}/file", a.signedIn(download))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (a *app) signedIn(handle func(tenant, http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pass, err := r.Cookie("pass")
		if err != nil || a.tenants[pass.Value] == "" {
			http.Error(w, "Open one of the links that the server printed.", http.StatusUnauthorized)
			return
		}
		err = handle(tenant{a.tenants[pass.Value], a.server, a.secret}, w, r)
		if refused, ok := errors.AsType[refusal](err); ok {
			http.Error(w, refused.Message, refused.status)
		} else if err != nil && r.Context().Err() == nil {
			log.Print(err)
			http.Error(w, "Turnstead cannot be reached. Reload to try again.", http.StatusBadGateway)
		}
	}
}

// send submits a message with its files. Without a chat's id, the gateway makes a new session.
func send(t tenant, w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
	if err := r.ParseMultipartForm(maxUpload); err != nil {
		return refusal{http.StatusBadRequest, "The form cannot be read. A message and its files may have 20 MiB."}
	}
	var attachments []attachment
	for _, upload := range r.MultipartForm.File["files"] {
		file, err := upload.Open()
		if err != nil {
			return err
		}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		attachments = append(attachments, attachment{upload.Filename, data})
	}
	request, err := json.Marshal(map[string]any{
		"agent_id": agent, "session_id": r.PathValue("id"), "message": r.FormValue("message"), "attachments": attachments,
		// Each page has a key of its own, so a double click makes one run.
		"idempotency_key": r.FormValue("key"),
	})
	if err != nil {
		return err
	}
	var created run
	if err := t.call(r.Context(), http.MethodPost, "/v1/runs", request, &created); err != nil {
		return err
	}
	http.Redirect(w, r, "/chats/"+url.PathEscape(created.SessionID), http.StatusSeeOther)
	return nil
}

// show writes the tenant's chats, and the latest turns of one of them.
func show(t tenant, w http.ResponseWriter, r *http.Request) error {
	view := struct {
		Tenant, Key string
		Sessions    []session
		Runs        []run
	}{Tenant: t.name, Key: rand.Text()}
	if err := t.call(r.Context(), http.MethodGet, "/v1/sessions?page_size=100", nil, &view); err != nil {
		return err
	}
	if id := r.PathValue("id"); id != "" {
		// Another tenant's session is not found.
		if err := t.call(r.Context(), http.MethodGet, "/v1/sessions/"+url.PathEscape(id), nil, &session{}); err != nil {
			return err
		}
		if err := t.call(r.Context(), http.MethodGet, "/v1/runs?page_size=100&session_id="+url.QueryEscape(id), nil, &view); err != nil {
			return err
		}
		slices.Reverse(view.Runs)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	open := slices.IndexFunc(view.Runs, func(r run) bool { return r.EndTime == "" })
	if open < 0 {
		return errors.Join(page.ExecuteTemplate(w, "history", view), page.ExecuteTemplate(w, "form", view))
	}
	view.Runs = view.Runs[:open+1]
	if err := page.ExecuteTemplate(w, "history", view); err != nil {
		return err
	}
	return follow(t, w, r, view.Runs[open])
}

// follow adds a run's text to the page as it comes. However the stream ends, the page then reloads.
func follow(t tenant, w http.ResponseWriter, r *http.Request, open run) error {
	stream, err := t.open(r.Context(), http.MethodGet, "/v1/runs/"+open.ID+":watch", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	_, _ = io.WriteString(w, `<p class="answer">`)
	for lines := json.NewDecoder(stream); ; {
		var line struct{ Result event }
		if http.NewResponseController(w).Flush() != nil || lines.Decode(&line) != nil {
			return page.ExecuteTemplate(w, "reload", nil)
		}
		template.HTMLEscape(w, []byte(line.Result.Text.Text))
	}
}

// download serves a file of the workspace. An agent wrote it, so a browser must never show it as a page.
func download(t tenant, w http.ResponseWriter, r *http.Request) error {
	query := url.Values{"path": {r.FormValue("path")}, "run_id": {r.FormValue("run")}}
	file, err := t.open(r.Context(), http.MethodGet, "/v1/sessions/"+url.PathEscape(r.PathValue("id"))+"/file?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	defer file.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(r.FormValue("path"))}))
	if _, err := io.Copy(w, file); err != nil {
		// A cut connection tells the browser that the file is incomplete.
		panic(http.ErrAbortHandler)
	}
	return nil
}
