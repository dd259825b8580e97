package keyring_test

import (
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/test/cloudtest"
)

// TestMain keeps the clouds' libraries from the credentials of whoever runs the tests. See also newKeyring.
func TestMain(m *testing.M) {
	os.Clearenv()
	m.Run()
}

var discard = slog.New(slog.DiscardHandler)

// newKeyring returns a keyring whose one entry is named m, in an environment that leads only to the issuer.
func newKeyring(t *testing.T, entry *configv1.Model) (*keyring.Keyring, *cloudtest.Issuer) {
	issuer := cloudtest.Start(t)
	setenv(t, issuer.Sealed())
	return keyring.New(map[string]*configv1.Model{"m": entry}, os.Getenv, discard), issuer
}

func setenv(t *testing.T, variables map[string]string) {
	for name, value := range variables {
		t.Setenv(name, value)
	}
}

func wantMissing(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if !failure.Is(err, failure.ModelKeyMissing) || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want model_key_missing with %q", err, word)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestVariables(t *testing.T) {
	keys, _ := newKeyring(t, &configv1.Model{ApiKeyEnv: "M_KEY", HeadersEnv: map[string]string{"X-Team": "M_TEAM"}})
	for _, variable := range []string{"M_KEY", "M_TEAM"} {
		for value, usable := range map[string]bool{"k": true, " k\r\n": true, "\uFEFFk": true, "": false, " \n": false, "a\nb": false} {
			setenv(t, map[string]string{"M_KEY": "k", "M_TEAM": "k"})
			t.Setenv(variable, value)
			secrets, err := keys.Secrets(t.Context(), "m")
			if !usable {
				wantMissing(t, err, variable)
				_, err = keys.Entry("m")
				wantMissing(t, err, variable)
			} else if err != nil || secrets.Key != "k" || secrets.Headers["X-Team"] != "k" {
				t.Errorf("%s=%q gave %v, %v", variable, value, secrets, err)
			}
		}
	}
	_, err := keys.Entry("other")
	wantMissing(t, err, "no entry models.other")
}

func TestKeyFileIsReadAgain(t *testing.T) {
	// The kubelet writes a new directory, and swaps the link `..data` to it.
	dir := t.TempDir()
	path := filepath.Join(dir, "key")
	check(t, os.Symlink("..data/key", path))
	publish := func(content string) {
		version := t.TempDir()
		check(t, os.WriteFile(filepath.Join(version, "key"), []byte(content), 0o600))
		check(t, os.Symlink(version, filepath.Join(dir, "..new")))
		check(t, os.Rename(filepath.Join(dir, "..new"), filepath.Join(dir, "..data")))
	}
	keys, _ := newKeyring(t, &configv1.Model{ApiKeyFile: path})
	_, err := keys.Secrets(t.Context(), "m")
	wantMissing(t, err, path, "no such file")
	if _, err := keys.Entry("m"); err != nil {
		t.Errorf("a turn's start depends on the file: %v", err)
	}
	for content, want := range map[string]string{"one": "one", "two\n": "two", "\uFEFFthree\r\n": "three", "\xff\xfe4\x00\r\x00\n\x00": "4"} {
		publish(content)
		if secrets, err := keys.Secrets(t.Context(), "m"); err != nil || secrets.Key != want {
			t.Errorf("%q gave %q, %v", content, secrets.Key, err)
		}
	}
	for content, want := range map[string]string{"\n": "is empty", "a\nb": "more than a key", strings.Repeat("a", 1<<17): "more than a key"} {
		publish(content)
		_, err := keys.Secrets(t.Context(), "m")
		wantMissing(t, err, want)
	}
	check(t, os.Remove(path))
	check(t, syscall.Mkfifo(path, 0o600))
	_, err = keys.Secrets(t.Context(), "m")
	wantMissing(t, err, "not a regular file")
}

func TestCommandSecrets(t *testing.T) {
	keys, _ := newKeyring(t, &configv1.Model{Cloud: "bedrock", HeadersEnv: map[string]string{"X-Team": "M_TEAM"}})
	listing := &configv1.AgentSpec{CommandSecrets: []string{"TOKEN", "UNSET", "M_TEAM", "AWS_SESSION_TOKEN"}}
	setenv(t, map[string]string{"TOKEN": "v", "OTHER": "v", "M_TEAM": "v", "AWS_SESSION_TOKEN": "v"})
	if got, err := keys.CommandSecrets(listing, []string{"TOKEN"}); err != nil || len(got) != 1 || got["TOKEN"] != "v" {
		t.Errorf("got %v, %v", got, err)
	}
	for name, want := range map[string]string{"OTHER": "not in", "M_TEAM": "models.m", "AWS_SESSION_TOKEN": "models.m", "UNSET": "not set"} {
		_, err := keys.CommandSecrets(listing, []string{name})
		if !failure.Is(err, failure.SecretMissing) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestPastedServiceAccountIsNotQuoted(t *testing.T) {
	keys, _ := newKeyring(t, &configv1.Model{Cloud: "vertex"})
	const key = `{"private_key": "hunter2"}`
	for _, pasted := range []string{key, base64.StdEncoding.EncodeToString([]byte(key))} {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", pasted)
		if err := keys.Check(t.Context(), "m"); err == nil || !strings.Contains(err.Error(), "put that in a file") || strings.Contains(err.Error(), pasted) {
			t.Errorf("got %v", err)
		}
	}
}

// cloud is what differs between the clouds whose libraries are used.
type cloud struct {
	entry        *configv1.Model
	path, remedy string
	// issued returns the secrets of each set of credentials so far.
	issued func(*cloudtest.Issuer) [][]string
	// hasNewest reports whether a request bears the newest.
	hasNewest func(i *cloudtest.Issuer, req *http.Request, body []byte) bool
}

var cloudsWithLibraries = []cloud{{
	entry: &configv1.Model{Cloud: "bedrock", Region: "eu-west-1", Headers: map[string]string{"X-Team": "a"}},
	path:  "/bedrock/v1/messages?beta=true", remedy: "AWS_PROFILE",
	issued: func(i *cloudtest.Issuer) (all [][]string) {
		for _, key := range i.Keys() {
			all = append(all, []string{key.ID, key.Secret, key.SessionToken})
		}
		return all
	},
	hasNewest: func(i *cloudtest.Issuer, req *http.Request, body []byte) bool {
		return i.Keys()[len(i.Keys())-1].Signed(req, body, "bedrock-mantle", "eu-west-1") && req.Header.Get("X-Api-Key") == ""
	},
}, {
	entry: &configv1.Model{Cloud: "vertex", Region: "global", Project: "p"},
	path:  "/v1/projects/p/locations/global/publishers/anthropic/models/m:streamRawPredict", remedy: "GOOGLE_APPLICATION_CREDENTIALS",
	issued: func(i *cloudtest.Issuer) (all [][]string) {
		for _, token := range i.Tokens() {
			all = append(all, []string{token})
		}
		return all
	},
	hasNewest: func(i *cloudtest.Issuer, req *http.Request, _ []byte) bool {
		return req.Header.Get("Authorization") == "Bearer "+i.Tokens()[len(i.Tokens())-1]
	},
}}

func TestCloudCredentialsAreKeptRenewedAndMasked(t *testing.T) {
	for _, c := range cloudsWithLibraries {
		t.Run(c.entry.GetCloud(), func(t *testing.T) {
			keys, issuer := newKeyring(t, c.entry)
			// The API quotes all that has been issued last, with the status that the request asks for.
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				body, _ := io.ReadAll(req.Body)
				if !c.hasNewest(issuer, req, body) {
					t.Errorf("the API got %v", req.Header)
				}
				if strings.Contains(string(body), "forbid") {
					w.WriteHeader(http.StatusForbidden)
				}
				issued := c.issued(issuer)
				_, _ = io.WriteString(w, strings.Join(issued[len(issued)-1], ""))
			}))
			defer api.Close()
			c.entry.BaseUrl = api.URL + "/a%20b?z=1"
			live := func(context.Context, string) (execution.Execution, error) {
				return execution.Execution{Agent: &configv1.AgentSpec{Harness: "claude", ModelProvider: "m"}}, nil
			}
			handler := relay.New(map[string]*configv1.Model{"m": c.entry}, keys, live, nil, discard).For("c")
			call := func(step, body string, status, issued int) *httptest.ResponseRecorder {
				t.Helper()
				answer := httptest.NewRecorder()
				handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, c.path, strings.NewReader(body)))
				leaked := status != http.StatusServiceUnavailable && strings.ReplaceAll(answer.Body.String(), "[key]", "") != ""
				if got := len(c.issued(issuer)); answer.Code != status || got != issued || leaked {
					t.Errorf("%s: got %d with %d issued, want %d with %d: %s", step, answer.Code, got, status, issued, answer.Body)
				}
				return answer
			}

			_, err := keys.Secrets(t.Context(), "m")
			wantMissing(t, err, c.remedy, "models.m")
			setenv(t, issuer.Accounts())
			call("first", "{}", 200, 1)
			call("kept", `{"a":"forbid"}`, 403, 1)
			issuer.SetLifetime(5 * time.Second)
			call("found anew after a refusal", "{}", 200, 2)
			call("renewed", "{}", 200, 3)

			issuer.SetDown(true)
			answer := call("the issuer is down", "{}", 503, 3)
			if answer.Header().Get("X-Should-Retry") != "" || strings.Contains(answer.Body.String(), "400") {
				t.Errorf("the sandbox was told %v %s", answer.Header(), answer.Body)
			}
			if err := keys.Check(t.Context(), "m"); err == nil || !strings.Contains(err.Error(), "400") {
				t.Errorf("the operator was told %v", err)
			}
			issuer.SetDown(false)
			call("the issuer is back", "{}", 200, 4)
		})
	}
}
