//go:build integration

package memory

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	attachmentBytes = 20 << 20
	// relayAddress is where a computer reaches the relay, as bash writes it.
	relayAddress = "127.0.0.1/17421"
)

// refusedBodies sends 16 MiB of metadata with a token that may not run, and with one that may.
func refusedBodies(in *installation, times int) func() {
	body := []byte(`{"agent_id":"once","message":"hi","metadata":{"a":[` + strings.Repeat("0,", 8<<20) + `0]}}`)
	reader, runner := in.user("ann", "sessions:read"), in.user("ann")
	return func() {
		together(times, func(int) {
			reader.request(http.MethodPost, "/v1/runs", body, http.StatusForbidden)
			runner.request(http.MethodPost, "/v1/runs", body, http.StatusRequestEntityTooLarge)
		})
	}
}

// nestedMetadata sends the requests that grow most when they are decoded, and are refused only after that.
func nestedMetadata(in *installation, times int) func() {
	const depth = 3000
	wide := `[` + strings.Repeat("{},", 100_000) + `0]`
	deep := strings.Repeat("[", depth) + strings.Repeat("]", depth)
	ann := in.user("ann")
	body := func(value string) []byte {
		return []byte(`{"agent_id":"once","message":"hi","metadata":{"a":` + value + `}}`)
	}
	return func() {
		together(20*times, func(int) {
			ann.request(http.MethodPost, "/v1/runs", body(deep), http.StatusBadRequest)
			ann.request(http.MethodPost, "/v1/runs", body(wide), http.StatusRequestEntityTooLarge)
		})
	}
}

func randomAttachment() []byte {
	data := make([]byte, attachmentBytes)
	_, _ = rand.Read(data)
	return data
}

func runWithAttachment() []byte {
	data := base64.StdEncoding.EncodeToString(randomAttachment())
	return []byte(`{"agent_id":"once","command":{"script":"true"},"attachments":[{"name":"a.bin","data":"` + data + `"}]}`)
}

func attachmentsAtOnce(in *installation, times int) func() {
	ann, body := in.user("ann"), runWithAttachment()
	return func() { together(8*times, func(int) { ann.complete(ann.post(body)) }) }
}

func attachmentsOverGRPC(in *installation, times int) func() {
	ann, data := in.user("ann"), randomAttachment()
	return func() {
		together(8*times, func(int) {
			ann.run(&apiv1.CreateRunRequest{AgentId: "once", Command: &apiv1.Command{Script: "true"}, Attachments: []*apiv1.Attachment{{Name: "a.bin", Data: data}}})
		})
	}
}

// backlog has the coordinator find all the runs at once.
func backlog(in *installation, times int) func() {
	ann, body := in.user("ann"), runWithAttachment()
	var runs []string
	in.withoutCoordinator(func() {
		for range 8 * times {
			runs = append(runs, ann.post(body))
		}
	})
	return func() { together(len(runs), func(i int) { ann.complete(runs[i]) }) }
}

// deepArchives imports 700,000 entries, 500 deep, which take 22 KB.
func deepArchives(in *installation, times int) func() {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	for i := range 1400 {
		check(in.b, files.WriteHeader(&tar.Header{Name: fmt.Sprint("t", i, "/", strings.Repeat("d/", 498), "f"), Mode: 0o644}))
	}
	check(in.b, files.Close())
	check(in.b, compressed.Close())
	ann := in.user("ann")
	return func() {
		together(times, func(i int) {
			ann.request(http.MethodPut, fmt.Sprintf("/v1/sessions/deep%d/workspace?agent_id=once", i), archive.Bytes(), http.StatusOK)
		})
	}
}

// longSession lists, through the AgentOS routes, a session of 100 runs that have each said 1 MiB.
func longSession(in *installation, times int) func() {
	const runs = 100
	ann := in.user("ann")
	for range runs {
		ann.run(&apiv1.CreateRunRequest{AgentId: "coder", SessionId: "long", Command: &apiv1.Command{Script: "yes $(printf %0999d 0) | head -c 1M"}})
	}
	return func() {
		together(times, func(int) {
			for _, path := range []string{"/sessions/long/runs", "/sessions/long"} {
				if _, size := ann.request(http.MethodGet, path, nil, http.StatusOK); size < runs<<20 {
					in.b.Errorf("%s has only %d bytes", path, size)
				}
			}
		})
	}
}

// floodOfOutput has commands print as fast as they can, and then leave 64 MiB to capture.
func floodOfOutput(in *installation, times int) func() {
	ann := in.user("ann")
	return func() {
		together(3*times, func(int) { ann.command("", "yes $(printf %0999d 0) | head -c 32M; head -c 64M /dev/urandom > file") })
	}
}

// largeModelCalls has computers make four model calls at once, each with one text of 30 MiB, and a vendor that takes its time.
func largeModelCalls(in *installation, times int) func() {
	script := `
		{ printf '{"model":"m","stream":true,"max_tokens":9,"system":"'; head -c 30M /dev/zero | tr '\0' a
		  printf '","messages":[{"role":"user","content":"@wait 5s"}]}'; } > /tmp/call
		call() {
			exec 3<>/dev/tcp/` + relayAddress + `
			printf 'POST /v1/messages HTTP/1.1\r\nHost: relay\r\nContent-Length: %d\r\n\r\n' "$(wc -c < /tmp/call)" | cat - /tmp/call >&3
			read -r _ status _ <&3 && cat <&3 > /dev/null && printf '%s ' "$status"
		}
		for i in 1 2 3 4; do call & done; wait`
	ann := in.user("ann")
	return func() {
		together(2*times, func(int) {
			if statuses := ann.command("", script).GetContent(); statuses != "200 200 200 200 " {
				in.b.Errorf("the calls got %q", statuses)
			}
		})
	}
}
