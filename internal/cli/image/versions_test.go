package image

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

func TestVersionsAsPeopleTypeThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1000 {
		want := fmt.Sprintf("%d.%d.%d%s", random.IntN(3), random.IntN(200), random.IntN(400), pick("", "", "-alpha.7"))
		typed := pick("", "v", "@", "rust-v", "codex-cli ", "@openai/codex@") + want + pick("", " (Claude Code)")
		if random.IntN(5) == 0 {
			want = pick("latest", "stable", "next")
			typed = pick("", "@") + want
		}
		typed = pick("", " ", "\ufeff") + pick(typed, strings.ToUpper(typed)) + pick("", "\n", "\r\n", " ")
		if got, err := ParseVersion(harnesses.Codex, typed); got != want || err != nil {
			t.Fatalf("%q gave %q, %v; want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{"2.1", "2.1.x", "^2.1.300", ">=2.1.300", "2.1.300.1", "2.1.300 2.1.301", "2.1.300/../x", "../latest"} {
		_, err := ParseVersion(harnesses.Claude, typed)
		wantError(t, err, "such as "+harnesses.Claude.Version)
	}
}

func TestAcceptedVersionsAreSafeInAPath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"1.2.3", "1", ".", "..", "/", "-", "v", "a", "@", " ", "\n", "(a)", "%2f", "?", "\x00"}
	for range 20000 {
		typed := ""
		for range random.IntN(6) {
			typed += pieces[random.IntN(len(pieces))]
		}
		got, err := ParseVersion(harnesses.Claude, typed)
		if err != nil {
			continue
		}
		if again, _ := ParseVersion(harnesses.Claude, got); strings.ContainsAny(got, "/%? \n\x00") || again != got {
			t.Fatalf("%q gave %q, and that gave %q", typed, got, again)
		}
	}
}

func TestChoosingReleases(t *testing.T) {
	var lookups atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lookups.Add(1)
		switch r.URL.EscapedPath() {
		case "/mirror/@anthropic-ai%2Fclaude-code-linux-arm64":
			_, _ = fmt.Fprintf(w, `{"dist-tags": {"latest": "9.0.0", "stable": %q, "odd": "../x"}, "versions": {
				%[1]q: {"dist": {"integrity": "sha512-altered"}}, "../x": {"dist": {"integrity": "sha512-x"}},
				"9.0.0": {"dist": {"integrity": "sha1-weak sha512-nine"}}, "8.0.0": {"dist": {"shasum": "weak"}}}}`, harnesses.Claude.Version)
		case "/mirror/@openai%2Fcodex":
			_, _ = io.WriteString(w, `{"dist-tags": {"latest": "7.0.0", "beta": "6.0.0"}, "versions": {
				"7.0.0": {"dist": {"integrity": "sha512-launcher"}}, "7.0.0-linux-arm64": {"dist": {"integrity": "sha512-seven"}},
				"6.0.0-linux-x64": {"dist": {"integrity": "sha512-six"}}}}`)
		default:
			http.NotFound(w, r)
		}
	}))
	defer registry.Close()
	withLogin := strings.Replace(registry.URL, "//", "//user:secret@", 1)
	t.Setenv("npm_config_registry", withLogin+"/mirror/")
	b := &builder{arch: "arm64", progress: io.Discard}
	choose := func(claude, codex string) (releases, error) {
		return b.chooseReleases(t.Context(), map[string]string{"claude": claude, "codex": codex})
	}

	pinned, err := choose("", "v"+harnesses.Codex.Version+"-linux-arm64")
	must(t, err)
	if lookups.Load() != 0 || len(pinned.untested()) != 0 {
		t.Errorf("the pinned versions took %d look-ups, and gave %v", lookups.Load(), pinned)
	}

	tagged, err := choose("stable", "")
	must(t, err)
	if got := tagged[0].npm.integrity; got != harnesses.Claude.Packages["arm64"].Integrity {
		t.Errorf("a tag of the pinned version has the checksum %s", got)
	}

	other, err := choose("latest", "7.0.0")
	must(t, err)
	got := fmt.Sprintln(other.untested(), other[0].npm.integrity, other[1].npm.integrity, other[1].npm.archiveName(), other.labels())
	want := "Claude Code 9.0.0 and Codex 7.0.0 sha512-nine sha512-seven codex-7.0.0-linux-arm64.tgz " +
		"map[turnstead.harness.claude:9.0.0 turnstead.harness.codex:7.0.0]\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}

	_, err = choose("8.0.0", "")
	wantError(t, err, "no SHA-512 sum")
	_, err = choose("odd", "")
	wantError(t, err, "has no Claude Code odd")
	_, err = choose("", "6.0.0")
	wantError(t, err, "has no Codex 6.0.0 for linux/arm64")
	wantError(t, err, harnesses.Codex.Version+", latest")

	t.Setenv("npm_config_registry", withLogin)
	_, err = choose("latest", "")
	wantError(t, err, "404")
	if err != nil && strings.Contains(err.Error(), "secret") {
		t.Errorf("the error shows the registry's password: %v", err)
	}
}
