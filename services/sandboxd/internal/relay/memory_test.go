package relay_test

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

func TestARequestThatFindsNoMemoryIsKeptOnDisk(t *testing.T) {
	request := `{"system":"` + strings.Repeat("a", 1<<20) + `"}`
	received := make(chan string)
	answer := make(chan struct{})
	model := func(_ http.ResponseWriter, req *http.Request) {
		content, _ := io.ReadAll(req.Body)
		received <- string(content)
		<-answer
	}
	r := startRig(t, model, func(url string, ledger relay.Ledger) *relay.Relay {
		small := newRelay(url, always, ledger)
		small.SetMemory(3 << 20)
		return small
	})
	statuses := make(chan int)
	post := func() {
		response, err := http.Post("http://"+r.address+"/v1/messages", "application/json", strings.NewReader(request))
		if err != nil {
			statuses <- 0
			return
		}
		defer response.Body.Close()
		statuses <- response.StatusCode
	}

	// With no temporary directory, a call succeeds only if it is kept in memory.
	spool := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(spool, "absent"))
	go post()
	<-received
	go post()
	if status := <-statuses; status != http.StatusServiceUnavailable {
		t.Errorf("a second call got %d, though the first has all the memory", status)
	}

	t.Setenv("TMPDIR", spool)
	go post()
	if <-received != request {
		t.Error("the model did not get the whole request from disk")
	}
	close(answer)
	for range 2 {
		if status := <-statuses; status != http.StatusOK {
			t.Errorf("a call got %d", status)
		}
	}
}
