package config

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// strictPolicy lets a preview's page load from, and send to, only its own origin.
const strictPolicy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; base-uri 'self'; webrtc 'block'; " +
	"sandbox allow-scripts allow-same-origin allow-forms allow-modals allow-downloads"

var domainName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)

// PreviewDomain is previews.domain, read. Scheme and Port are empty if they were not written.
type PreviewDomain struct{ Scheme, Name, Port string }

// ParsePreviewDomain takes a name, which may have a scheme, a port and the `*.` of its DNS record.
func ParsePreviewDomain(text string) (PreviewDomain, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	written, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil {
		return PreviewDomain{}, errBadDomain
	}
	name := strings.Trim(strings.TrimPrefix(written.Hostname(), "*"), ".")
	_, notAddress := netip.ParseAddr(name)
	isBare := *written == url.URL{Scheme: written.Scheme, Host: written.Host}
	isWeb := written.Scheme == "" || written.Scheme == "http" || written.Scheme == "https"
	if !isBare || !isWeb || notAddress == nil || !domainName.MatchString(name) {
		return PreviewDomain{}, errBadDomain
	}
	return PreviewDomain{written.Scheme, name, written.Port()}, nil
}

var errBadDomain = errors.New("write a name all of whose subdomains lead to the gateway, such as preview.example.net or http://preview.example.net:8080")

func applyPreviewDefaults(previews *configv1.Previews) {
	yamlproto.SetDefault(&previews.IdleSeconds, 600)
	yamlproto.SetDefault(&previews.MaxPerUser, 8)
	yamlproto.SetDefault(&previews.UrlSeconds, 300)
	yamlproto.SetDefault(&previews.VisitSeconds, 8*3600)
	// A policy may be written on several lines, and a header has one.
	previews.ContentSecurityPolicy = strings.Join(strings.Fields(previews.ContentSecurityPolicy), " ")
	if strings.EqualFold(previews.ContentSecurityPolicy, "strict") {
		previews.ContentSecurityPolicy = strictPolicy
	}
}

func (r checker) checkPreviews(previews *configv1.Previews) {
	if _, err := ParsePreviewDomain(previews.Domain); err != nil && previews.Domain != "" {
		r.Complain("previews.domain", "cannot use %q: %v", previews.Domain, err)
	}
	if previews.IdleSeconds < 1 {
		r.Complain("previews.idle_seconds", "too short: write at least 1s")
	}
	// A browser passes over a directive that it does not know, so a misspelt `strict` would allow everything.
	policy := previews.ContentSecurityPolicy
	if policy != "" && (!strings.Contains(policy, " ") || !httpguts.ValidHeaderFieldValue(policy)) {
		r.Complain("previews.content_security_policy", "cannot use %q: write `strict`, or a policy such as \"default-src 'self'\"", policy)
	}
}
