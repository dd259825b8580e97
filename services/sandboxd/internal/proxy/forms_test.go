package proxy

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

func TestOnlyGitsOwnRequestsHaveItsForms(t *testing.T) {
	object := "/info/lfs/objects/" + strings.Repeat("ab", 32)
	for request, want := range map[string]string{
		"GET /a/b.git/info/refs?service=git-upload-pack":                                 "reads",
		"GET /a/b%20c/info/refs?service=git-receive-pack":                                "writes",
		"POST /a/b.git/git-upload-pack":                                                  "reads",
		"POST /a/b.git/git-receive-pack":                                                 "writes",
		"GET /a/b.git" + object:                                                          "reads",
		"PUT /a/b.git" + object + "/12":                                                  "writes",
		`POST /a/b/info/lfs/objects/batch {"operation":"download"}`:                      "reads",
		`POST /a/b/info/lfs/objects/batch {"operation":"download","Operation":"upload"}`: "writes",
		"POST /a/b/info/lfs/objects/batch nonsense":                                      "other",
		"DELETE /a/b.git" + object:                                                       "other",
		"GET /a/b.git/info/refs?service=git-upload-pack&service=git-receive-pack":        "other",
		"GET /a/b.git/../../api/v1/user/info/refs?service=git-upload-pack":               "other",
		"GET /api/v1/user%3F/info/refs?service=git-upload-pack":                          "other",
		"GET /api/v1/user;/info/refs?service=git-upload-pack":                            "other",
		"POST /api/v1/repos/a/b/contents/git-upload-pack":                                "other",
		"GET /a%2F..%2Fapi/info/refs?service=git-upload-pack":                            "other",
		"GET /API/v4/projects/1/repository/files/x/info/refs?service=git-upload-pack":    "other",
	} {
		fields := append(strings.Fields(request), "")
		req := httptest.NewRequestWithContext(t.Context(), fields[0], fields[1], strings.NewReader(fields[2]))
		req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		got := "other"
		if git := parseGit(req); git != nil {
			got = map[bool]string{false: "reads", true: "writes"}[git.writes]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}

func TestAPushPassesOnlyIfEveryLineMovesItsBranch(t *testing.T) {
	const ref = "refs/heads/fix"
	id, zero := strings.Repeat("1a", 20), strings.Repeat("0", 40)
	good := []string{zero + " " + id + " " + ref, id + " " + id + " " + ref + "\x00 report-status\n", "shallow " + id + "\n"}
	bad := []string{
		id + " " + zero + " " + ref, id + " " + id + " " + ref + "2", id + " " + id + " refs/heads/main\x00" + ref, id + " " + id + " refs/tags/fix",
		id + " " + id + " " + ref + "\n" + id + " " + id + " refs/heads/main", "push-cert\x00", "",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var body string
		want := true
		for range random.IntN(5) {
			lines := good
			if random.IntN(5) == 0 {
				lines, want = bad, false
			}
			line := lines[random.IntN(len(lines))]
			body += fmt.Sprintf("%04x%s", len(line)+4, line)
		}
		if err := readUpdates(strings.NewReader(body+"0000PACK"), ref); (err == nil) != want {
			t.Fatalf("%q: got %v", body, err)
		}
		if cut := body[:random.IntN(len(body)+1)]; readUpdates(strings.NewReader(cut), ref) == nil {
			t.Fatalf("%q has no end, and passes", cut)
		}
	}
}

func TestASecretIsMaskedAnywhereInBase64(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		value := fmt.Sprintf("%016x", random.Uint64())[:10+random.IntN(7)]
		encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("u", random.IntN(9)) + value + strings.Repeat("z", random.IntN(4))))
		masked := redactorOf([]vault.Secret{{Value: value}}, nil).Text(encoded)
		// A character at each end may share its bits with a neighbour.
		if strings.Count(masked, "*")*6 < len(value)*8-10 {
			t.Fatalf("%s in %s became %s", value, encoded, masked)
		}
	}
}
