package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

func applyConsoleDefaults(cfg *configv1.Config) {
	oidc := cfg.GetConsole().GetOidc()
	if oidc == nil {
		return
	}
	oidc.Issuer = cmp.Or(oidc.Issuer, cfg.GetAuth().GetJwt().GetIssuer())
	// Scopes are as often written with spaces between them as in a list.
	oidc.Scopes = strings.Fields(cmp.Or(strings.Join(oidc.Scopes, " "), "openid"))
}

func (r checker) checkConsole(cfg *configv1.Config) {
	oidc := cfg.GetConsole().GetOidc()
	if oidc == nil {
		return
	}
	if cfg.GetAuth().GetJwt() == nil {
		r.Complain("console.oidc", "gives the console a provider's token, which only `auth.jwt` accepts: set that, or remove this")
	}
	if oidc.ClientId == "" {
		r.Complain("console.oidc.client_id", "missing: register a public client whose redirect URL is the gateway's /console/, and write its id")
	}
	r.checkProviderURL("console.oidc.issuer", oidc.Issuer)
	for i, origin := range oidc.OtherOrigins {
		r.checkProviderURL(fmt.Sprintf("console.oidc.other_origins[%d]", i), origin)
	}
}

func (r checker) checkProviderURL(path, text string) {
	parsed, err := url.Parse(text)
	isSecure := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && rpc.IsLoopback(parsed.Host))
	if !isSecure || parsed.Host == "" || strings.ContainsAny(parsed.Host, ";,'") {
		r.Complain(path, "cannot use %q: write the identity provider's https URL", text)
	}
}
