package relay

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// outgoing is a request to a model's API, before the entry's headers and credentials are added.
type outgoing struct {
	api     api
	entry   *configv1.Model
	secrets Secrets
	method  string
	path    string
	header  http.Header
	body    body
}

// request returns the request as it is sent. Its errors quote no part of it.
func (o outgoing) request(ctx context.Context) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, o.method, joinURL(o.entry.GetBaseUrl(), o.path), nil)
	if err != nil {
		return nil, errors.New("base_url is not a URL: correct it")
	}
	if o.body.size > 0 {
		req.ContentLength = o.body.size
		req.Body = io.NopCloser(o.body.open())
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(o.body.open()), nil }
	}
	req.Header = o.header
	for _, headers := range []map[string]string{o.entry.GetHeaders(), o.secrets.Headers} {
		for name, value := range headers {
			setHeader(req.Header, name, value)
		}
	}
	if o.secrets.Sign != nil {
		if o.secrets.Sign(req, o.body.open()) != nil {
			return nil, errors.New("the request could not be signed")
		}
		return req, nil
	}
	auth := clouds.AuthOf(o.entry, o.api.API)
	if auth == "bearer" {
		req.Header.Set(clouds.KeyHeaders[auth], "Bearer "+o.secrets.Key)
	} else {
		req.Header.Set(clouds.KeyHeaders[auth], o.secrets.Key)
	}
	return req, nil
}

// setHeader replaces what the harness has sent, except for its list of betas, without which its request would be refused.
func setHeader(header http.Header, name, value string) {
	if strings.EqualFold(name, "Anthropic-Beta") {
		value = strings.Join(append(header.Values(name), value), ",")
	}
	header.Set(name, value)
}

// joinURL adds a path to that of a base URL. Both may have a query.
func joinURL(baseURL, path string) string {
	base, baseQuery, _ := strings.Cut(baseURL, "?")
	path, pathQuery, _ := strings.Cut(path, "?")
	joined := strings.TrimRight(base, "/") + path
	query := strings.Trim(baseQuery+"&"+pathQuery, "&")
	if query == "" {
		return joined
	}
	return joined + "?" + query
}
