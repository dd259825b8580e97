package config

import (
	"strings"
	"testing"
)

func TestConsoleSettings(t *testing.T) {
	const jwt = "agents: [{id: a, harness: claude}]\nauth: {jwt: {issuer: 'https://id.example.com', jwks_url: 'https://id.example.com/keys'}}\n"
	for yaml, want := range map[string]string{
		"console: {oidc: {client_id: c, issuer: 'https://id.example.com'}}":                 "only `auth.jwt` accepts",
		jwt + "console: {oidc: {scopes: [openid]}}":                                         "client_id: missing",
		jwt + "console: {oidc: {client_id: c, issuer: 'http://id.example.com'}}":            "https URL",
		jwt + "console: {oidc: {client_id: c, other_origins: ['https://a.example.com;b']}}": "other_origins[0]",
	} {
		if _, err := Parse("test.yaml", []byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", yaml, want, err)
		}
	}
	cfg, err := Parse("test.yaml", []byte(jwt+"console: {oidc: {client_id: c, scopes: [openid  profile, email]}}"))
	oidc := cfg.GetConsole().GetOidc()
	if err != nil || oidc.GetIssuer() != "https://id.example.com" || strings.Join(oidc.GetScopes(), ",") != "openid,profile,email" {
		t.Errorf("got %v, %v", oidc, err)
	}
}
