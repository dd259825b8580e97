package guest

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	proxyAddress = "127.0.0.1:17422"
	// maxRefusals bounds a turn's warnings about the proxy.
	maxRefusals = 8
)

// proxyVariables sends the workload's HTTP and HTTPS through the tunnel, but for its own servers.
func proxyVariables() map[string]string {
	values := map[string]string{}
	for name, value := range map[string]string{
		"http_proxy":  "http://" + proxyAddress,
		"https_proxy": "http://" + proxyAddress,
		"no_proxy":    "localhost,.localhost,127.0.0.1,0.0.0.0,::1",
	} {
		values[name], values[strings.ToUpper(name)] = value, value
	}
	return values
}

// refusals collects the proxy's own answers for the turn's warnings, since git
// and curl show only the status of a refused CONNECT.
type refusals struct {
	mu    sync.Mutex
	texts []string
}

// note looks at the first bytes of an answer.
func (r *refusals) note(answer []byte) {
	line, _, _ := bytes.Cut(answer, []byte("\r\n"))
	_, text, ok := strings.Cut(string(line), " "+layout.ProxyRefusalMarker)
	if !ok {
		return
	}
	text = "a connection was refused: " + text
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.texts) < maxRefusals && !slices.Contains(r.texts, text) {
		r.texts = append(r.texts, text)
	}
}

func (r *refusals) take() (texts []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	texts, r.texts = r.texts, nil
	return texts
}
