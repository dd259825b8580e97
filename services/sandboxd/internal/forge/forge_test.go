package forge_test

// These servers follow the API documents of GitHub and GitLab. Gitea is tested for real, in test/e2e.

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/forge"
)

type object = map[string]any

// host keeps the requests of one repository, as the objects that were sent.
type host struct {
	requests []object
	// loseAnswer makes the next creation end in a 502.
	loseAnswer bool
}

// dialect is what differs between the two APIs.
type dialect struct {
	repository, collection, update string
	// show returns a stored request as the API does. fromFork marks one whose branch is another repository's.
	show func(number int, sent object, fromFork bool) object
	// filter is the query that lists the open requests of the branch fix.
	filter map[string]string
}

var dialects = map[string]dialect{
	"github": {
		repository: "/api/v3/repos/team/app", collection: "/pulls", update: http.MethodPatch, filter: map[string]string{"state": "open", "head": "team:fix"},
		show: func(number int, sent object, fromFork bool) object {
			return object{
				"number": number, "html_url": fmt.Sprint("https://host.test/", number), "base": object{"repo": object{"id": 1}},
				"head": object{"ref": sent["head"], "repo": object{"id": map[bool]int{false: 1, true: 2}[fromFork]}},
			}
		},
	},
	"gitlab": {
		repository: "/api/v4/projects/team%2Fapp", collection: "/merge_requests", update: http.MethodPut, filter: map[string]string{"state": "opened", "source_branch": "fix"},
		show: func(number int, sent object, fromFork bool) object {
			return object{
				"id": 900 + number, "iid": number, "web_url": fmt.Sprint("https://host.test/", number), "draft": strings.HasPrefix(fmt.Sprint(sent["title"]), "Draft:"),
				"target_project_id": 1, "source_project_id": map[bool]int{false: 1, true: 2}[fromFork],
			}
		},
	},
}

func (h *host) answer(d dialect, req *http.Request) (int, any) {
	var sent object
	_ = json.NewDecoder(req.Body).Decode(&sent)
	if req.Header.Get("Authorization") != "Bearer token" {
		return http.StatusUnauthorized, object{"message": "Bad credentials"}
	}
	switch req.Method + " " + strings.TrimPrefix(req.URL.EscapedPath(), d.repository) {
	case "GET ":
		return http.StatusOK, object{"id": 1, "default_branch": "trunk"}
	case "GET " + d.collection:
		for name, want := range d.filter {
			if req.URL.Query().Get(name) != want {
				return http.StatusBadRequest, object{"message": "wrong " + name}
			}
		}
		open := []object{d.show(99, object{"head": "fix"}, true)}
		for i, request := range h.requests {
			open = append(open, d.show(i+1, request, false))
		}
		return http.StatusOK, open
	case "POST " + d.collection:
		h.requests = append(h.requests, sent)
		if h.loseAnswer {
			return http.StatusBadGateway, object{}
		}
		return http.StatusCreated, d.show(len(h.requests), sent, false)
	case d.update + " " + d.collection + "/1", "GET " + d.collection + "/1":
		for name, value := range sent {
			h.requests[0][name] = value
		}
		return http.StatusOK, d.show(1, h.requests[0], false)
	}
	return http.StatusNotFound, object{"message": "Not Found"}
}

func (h *host) open(t *testing.T, token string, request *apiv1.PullRequest) (*forge.Opened, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		status, body := h.answer(dialects[request.GetForge()], req)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}))
	defer server.Close()
	return forge.Open(t.Context(), forge.Request{
		PullRequest: request, GitURL: server.URL + "/team/app.git", Branch: "fix", DefaultTitle: "Fix", Token: token, Transport: server.Client().Transport,
	})
}

func TestOneRequestIsOpenedAndThenUpdated(t *testing.T) {
	for name, want := range map[string]string{
		"github": "[map[base:trunk body:first draft:true head:fix title:Better]]",
		"gitlab": "[map[description:first source_branch:fix target_branch:trunk title:Draft: Better]]",
	} {
		for _, h := range []*host{{}, {loseAnswer: true}} {
			t.Run(fmt.Sprint(name, "/lost answer ", h.loseAnswer), func(t *testing.T) {
				t.Parallel()
				for _, request := range []*apiv1.PullRequest{{Body: "first", Draft: true}, {Title: "Better"}, {}} {
					request.Forge = name
					if opened, err := h.open(t, "token", request); err != nil || *opened != (forge.Opened{Number: 1, URL: "https://host.test/1"}) {
						t.Fatalf("%v: got %v, %v", request, opened, err)
					}
				}
				if got := fmt.Sprint(h.requests); got != want {
					t.Errorf("the host has %s", got)
				}
			})
		}
	}
}

func TestARefusalHasItsRemedy(t *testing.T) {
	for name := range dialects {
		_, err := new(host).open(t, "wrong", &apiv1.PullRequest{Forge: name})
		if err == nil || !strings.Contains(err.Error(), "Bad credentials") || !strings.Contains(err.Error(), "may write pull requests") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
