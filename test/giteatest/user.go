package giteatest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/files"
)

// User is an account on a Server.
type User struct {
	*Server
	Name, Token string
}

// Call sends a request to the API, at a path below /api/v1. Either of the JSON values may be nil.
func (u *User) Call(tb testing.TB, method, path string, body, answer any) {
	tb.Helper()
	u.call(tb, u.Token, method, path, body, answer)
}

func (u *User) call(tb testing.TB, credential, method, path string, body, answer any) {
	tb.Helper()
	encoded, err := json.Marshal(body)
	if err != nil {
		tb.Fatal(err)
	}
	req, err := http.NewRequestWithContext(tb.Context(), method, u.URL+"/api/v1"+path, bytes.NewReader(encoded))
	if err != nil {
		tb.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.SetBasicAuth(u.Name, credential)
	response, err := u.client.Do(req)
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && answer != nil {
		err = json.Unmarshal(text, answer)
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		tb.Fatalf("%s %s: %s, %v: %s", method, path, response.Status, err, text)
	}
}

// Shell runs a script in dir, with a git that has Git LFS and is signed in as this user.
func (u *User) Shell(tb testing.TB, dir, script string) string {
	tb.Helper()
	return files.Shell(tb, dir, WithLFS(tb, fmt.Sprintf(`export GIT_SSL_CAINFO=%s/cert.pem GIT_CONFIG_GLOBAL=%s/gitconfig
		git config --global credential.helper '!printf "username=%s\npassword=%s\n"; :'
		git config --global init.defaultBranch main
		git lfs install --skip-repo >/dev/null
		`, u.dir, tb.TempDir(), u.Name, u.Token)+script))
}

// Repository is a private one, and a work tree of it.
type Repository struct {
	Owner *User
	// Path is its own in the API, and Dir that of the work tree.
	URL, Path, Dir string
}

// Create makes a repository whose branch main has what a script leaves. The script may commit, branch and tag.
func (u *User) Create(tb testing.TB, name, script string) *Repository {
	tb.Helper()
	u.Call(tb, http.MethodPost, "/user/repos", map[string]any{"name": name, "private": true, "default_branch": "main"}, nil)
	r := &Repository{Owner: u, URL: u.URL + "/" + u.Name + "/" + name + ".git", Path: "/repos/" + u.Name + "/" + name, Dir: tb.TempDir()}
	u.Shell(tb, r.Dir, "git init -q; git remote add origin "+r.URL)
	if script != "" {
		r.Change(tb, script)
	}
	return r
}

// Change runs a script in the work tree, commits what it leaves, and pushes every branch and tag.
func (r *Repository) Change(tb testing.TB, script string) {
	tb.Helper()
	r.Owner.Shell(tb, r.Dir, script+`
		git add -A; git diff --cached --quiet || git commit -qm change
		git lfs push --all origin >&2; git push -q origin HEAD; git push -q origin 'refs/heads/*' 'refs/tags/*'`)
}

// Look fetches, and returns what a script prints in the work tree, less its final line break.
func (r *Repository) Look(tb testing.TB, script string) string {
	tb.Helper()
	return strings.TrimSuffix(r.Owner.Shell(tb, r.Dir, "git fetch -q --prune origin\n"+script), "\n")
}

// PullRequest has the fields that tests compare.
type PullRequest struct {
	Number      int64
	Title, Body string
	URL         string `json:"html_url"`
	Head, Base  struct{ Ref string }
}

// PullRequests lists the open ones, newest first.
func (r *Repository) PullRequests(tb testing.TB) (found []PullRequest) {
	tb.Helper()
	r.Owner.Call(tb, http.MethodGet, r.Path+"/pulls?state=open", nil, &found)
	return found
}
