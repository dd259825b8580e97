package config

import (
	"strings"
	"testing"
)

func TestAPreviewDomainAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]PreviewDomain{
		"preview.example.net":                  {Name: "preview.example.net"},
		" *.Preview.Example.NET. ":             {Name: "preview.example.net"},
		".preview.example.net:8443":            {Name: "preview.example.net", Port: "8443"},
		"HTTP://*.preview.example.net:8080/":   {"http", "preview.example.net", "8080"},
		"localhost":                            {Name: "localhost"},
		"127.0.0.1":                            {},
		"example.net/previews":                 {},
		"ftp://example.net":                    {},
		"user@example.net":                     {},
		"two words":                            {},
		"https://preview-*.example.net":        {},
		"https://preview.example.net:notaport": {},
	} {
		if got, err := ParsePreviewDomain(text); got != want || (err != nil) != (want.Name == "") {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestPreviewSettingsAreChecked(t *testing.T) {
	sandbox := func(settings string) string {
		return "agents: [{id: a, harness: claude, sandbox: {" + settings + "}}]\n"
	}
	const runtime = "provider: agentcore, runtime_arn: 'arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/a-0123456789', "
	for yaml, want := range map[string]string{
		sandbox("previews: {web: {port: 3000}}"):                                              "previews.web.command: missing",
		sandbox("previews: {web: {command: serve}}"):                                          "previews.web.port: write the port",
		sandbox("previews: {web: {command: serve, port: 17421}}"):                             "Turnstead uses the ports",
		sandbox("previews: {a b: {command: serve, port: 3000}}"):                              "not a name",
		sandbox("network: isolated, previews: {web: {command: a, port: 3000, secrets: [A]}}"): "needs the proxy",
		sandbox(runtime + "previews: {web: {command: serve, port: 3000}}"):                    "cannot be honoured with `provider: agentcore`",
		sandbox("") + "previews: {content_security_policy: stict}":                            "write `strict`",
		sandbox("") + "previews: {domain: 10.0.0.1}":                                          "previews.domain: cannot use",
	} {
		if _, err := Parse("test.yaml", []byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", yaml, want, err)
		}
	}
}
