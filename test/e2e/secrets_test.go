//go:build integration

package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/secrets"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/tlstest"
)

func (r *replica) putSecret(user, name, value string, hosts ...string) {
	r.t.Helper()
	must(r.PutSecret(r.t.Context(), &apiv1.PutSecretRequest{UserId: user, Name: name, Value: value, Hosts: hosts}))(r.t)
}

// site is an HTTPS server that notes the X-Token of each request, and echoes the request unless its path says otherwise.
type site struct {
	*httptest.Server
	address string
	// A request for /hold sends its headers to holding, and waits for release.
	holding chan http.Header
	release chan struct{}

	mu     sync.Mutex
	tokens []string
}

func newSite(t *testing.T, certificate tlstest.Files) *site {
	read := func(path string) []byte { return []byte(bom.Strip(string(must(os.ReadFile(path))(t)))) }
	s := &site{holding: make(chan http.Header, 8), release: make(chan struct{})}
	s.Server = httptest.NewUnstartedServer(s)
	s.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(read(certificate.Cert), read(certificate.Key)))(t)}}
	s.StartTLS()
	t.Cleanup(s.Close)
	s.address = s.Listener.Addr().String()
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	_, password, _ := req.BasicAuth()
	s.mu.Lock()
	s.tokens = append(s.tokens, req.Header.Get("X-Token")+password)
	s.mu.Unlock()
	switch req.URL.Path {
	case "/redirect":
		http.Redirect(w, req, req.URL.Query().Get("to"), http.StatusTemporaryRedirect)
	case "/hold":
		s.holding <- req.Header
		select {
		case <-s.release:
		case <-req.Context().Done():
		}
	case "/mcp":
		serveMCP(w, req)
	default:
		w.Header().Set("X-Echo", req.Header.Get("X-Token"))
		out := io.Writer(w)
		if req.Header.Get("Accept-Encoding") == "gzip" {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer func() { _ = zipped.Close() }()
			out = zipped
		}
		_ = req.Header.Write(out)
		_ = json.NewEncoder(out).Encode(req.Header)
	}
}

// received returns the tokens since the last call.
func (s *site) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	tokens := s.tokens
	s.tokens = nil
	return tokens
}

// serveMCP has one tool, whoami, which repeats the X-Token.
func serveMCP(w http.ResponseWriter, req *http.Request) {
	var call struct {
		ID     json.RawMessage
		Method string
		Params struct{ ProtocolVersion string }
	}
	if json.NewDecoder(req.Body).Decode(&call) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	result, known := map[string]string{
		"initialize": fmt.Sprintf(`"result": {"protocolVersion": %q, "capabilities": {"tools": {}}, "serverInfo": {"name": "site", "version": "1"}}`, call.Params.ProtocolVersion),
		"tools/list": `"result": {"tools": [{"name": "whoami", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]}`,
		"tools/call": fmt.Sprintf(`"result": {"content": [{"type": "text", "text": %q}]}`, req.Header.Get("X-Token")),
	}[call.Method]
	if call.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if !known {
		result = `"error": {"code": -32601, "message": "no such method"}`
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, call.ID, result)
}

// worldWithSites has an agent that may use the secret TOKEN and reach two sites. FIRST in its settings stands for the first's URL.
func worldWithSites(t *testing.T, harness string, settings ...string) (w *world, first, second *site) {
	certificate := tlstest.Write(t, t.TempDir())
	first, second = newSite(t, certificate), newSite(t, certificate)
	settings = append(settings, "secrets: [TOKEN]", fmt.Sprintf("sandbox: {image: IMAGE, allow_hosts: [%q, %q]}", first.address, second.address))
	w = newWorld(t, fmt.Sprintf("proxy: {ca_file: %q}\n", certificate.Cert)+strings.ReplaceAll(agent(harness, settings...), "FIRST", first.URL))
	w.env[secrets.DefaultKeyVariable] = secretsKey
	return w, first, second
}

// dump returns every row of the database, as text.
func (w *world) dump() string {
	ctx := w.t.Context()
	conn := must(pgx.Connect(ctx, w.cfg.GetDatabaseUrl()))(w.t)
	defer func() { _ = conn.Close(ctx) }()
	column := func(query string) []string {
		return must(pgx.CollectRows(must(conn.Query(ctx, query))(w.t), pgx.RowTo[string]))(w.t)
	}
	var rows []string
	for _, table := range column(`select format('%I.%I', schemaname, tablename) from pg_tables where schemaname not in ('pg_catalog', 'information_schema')`) {
		rows = append(rows, column("select t::text from "+table+" t")...)
	}
	return strings.Join(rows, "\n")
}

func TestASecretIsUsedAndFoundNowhere(t *testing.T) {
	t.Parallel()
	const value, bobs, control = "zq7/anns+own<value>=", "zq7-bobs-own-value", "zq7-no-secret"
	spans := &traces{}
	receiver := httptest.NewServer(spans)
	t.Cleanup(receiver.Close)
	w, echo, elsewhere := worldWithSites(t, "claude")
	env := []string{secrets.DefaultKeyVariable + "=" + secretsKey, "OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL}
	server := serve(t, env, "dev", "--config", writeFile(t, "turnstead.yaml", w.yaml), "--data-dir", t.TempDir(), "--listen", "127.0.0.1:0", "--log-level", "debug")
	r := w.connect(server.URL)
	put := r.cli("secrets", "put", "TOKEN", "--user", "ann", "--host", echo.address)
	put.Stdin = strings.NewReader("\uFEFF" + value + "\r\n")
	equal(t, "put", put.result().code, 0)
	r.putSecret("bob", "TOKEN", bobs, echo.address)

	calls := strings.NewReplacer("ECHO", echo.URL, "ELSEWHERE", elsewhere.URL, "\n", "; ").Replace(`@run exec > >(tee answers) 2>&1
		echo ` + control + `
		curl -sSi -H "X-Token: $TOKEN" ECHO
		curl -sS --compressed -u "me:$TOKEN" ECHO
		curl -sSkL -H "X-Token: $TOKEN" 'ECHO/redirect?to=ELSEWHERE'
		env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\0' '\n' > processes; tar cf tmp.tar /tmp ~ 2>/dev/null; true`)
	run := r.await(must(r.submitFor("ann", calls, "@say done"))(t), statusCompleted)
	noWarnings(t, run)
	equal(t, "what its host got", fmt.Sprint(echo.received()), fmt.Sprint([]string{value, value, value}))
	equal(t, "what the other host got", fmt.Sprint(elsewhere.received()), fmt.Sprint([]string{secrets.Placeholder("TOKEN")}))
	contains(t, "the echo", run.GetToolCalls()[0].GetResult(), "X-Echo: "+strings.Repeat("*", len(value)))

	once := `@run curl -sS -H "X-Token: $TOKEN" ` + echo.URL
	r.await(must(r.submitFor("bob", once))(t), statusCompleted)
	equal(t, "what a second tenant sends", fmt.Sprint(echo.received()), "["+bobs+"]")
	third := r.await(must(r.submitFor("cy", strings.Replace(once, "-sS", "-sSk", 1)))(t), statusCompleted)
	equal(t, "what a tenant with no secret sends", fmt.Sprint(echo.received()), "["+secrets.Placeholder("TOKEN")+"]")
	contains(t, "that tenant's warning", warningsOf(third), "$TOKEN", "turnstead secrets put")

	var requests, exported []byte
	for _, request := range w.model.Requests() {
		requests = append(requests, request.Body...)
	}
	pgtest.Eventually(t, "the last run's spans have come", func() bool {
		spans.mu.Lock()
		defer spans.mu.Unlock()
		exported = slices.Clone(spans.raw)
		return bytes.Contains(exported, []byte(third.GetId()))
	})
	// Each place must have something that is no secret, or the search of it would prove nothing.
	for place, c := range map[string]struct{ text, has string }{
		"the store's files": {r.succeed("download", "ann", "-o", "-").stdout, control},
		"the events":        {fmt.Sprint(r.events(run)), control},
		"the model":         {string(requests), control},
		"the database":      {w.dump(), hex.EncodeToString([]byte(control))},
		"the log":           {server.Log(), run.GetId()},
		"the traces":        {string(exported), run.GetId()},
		"the containers":    {fmt.Sprintf("%+v", must(w.docker.ContainerInspect(t.Context(), w.containers()[0].ID))(t).Config), "turnstead"},
		"the list":          {r.succeed("secrets", "list", "--user", "ann", "--json").stdout, echo.address},
	} {
		contains(t, place, c.text, c.has)
		for _, form := range []string{"anns", "bobs-own", hex.EncodeToString([]byte("anns")), base64.StdEncoding.EncodeToString([]byte("me:" + value))[4:24], secretsKey} {
			if strings.Contains(c.text, form) {
				t.Errorf("%s hold %q", place, form)
			}
		}
	}
}

func TestAChangeToASecretHoldsWithinATurn(t *testing.T) {
	t.Parallel()
	w, echo, _ := worldWithSites(t, "claude")
	r := w.start()
	r.putSecret("", "TOKEN", "first-value", echo.address)
	// One connection carries all of these.
	run := r.submitFrom("s", `curl -sS -H "X-Token: $TOKEN" `+strings.Repeat(echo.URL+"/hold ", 3))
	equal(t, "the first", (<-echo.holding).Get("X-Token"), "first-value")
	r.putSecret("", "TOKEN", "second-value", echo.address)
	echo.release <- struct{}{}
	equal(t, "the second", (<-echo.holding).Get("X-Token"), "second-value")
	end := time.Now().Add(time.Second)
	must(r.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "TOKEN", Value: "third-value", Hosts: []string{echo.address}, ExpireTime: timestamppb.New(end)}))(t)
	pgtest.Eventually(t, "the secret has expired", func() bool { return time.Now().After(end) })
	echo.release <- struct{}{}
	contains(t, "the third", r.await(run, statusCompleted).GetContent(), "TOKEN", "expired")
	equal(t, "requests", len(echo.received()), 2)

	r.succeed("secrets", "delete", "TOKEN")
	r.exec("s", `curl -sSk -H "X-Token: $TOKEN" `+echo.URL)
	equal(t, "after deleting", echo.received()[0], secrets.Placeholder("TOKEN"))
	refusal(t, r.cli("secrets", "delete", "TOKEN"), "TOKEN")
}

func TestAnMCPServerGetsASecretInItsHeaders(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w, server, _ := worldWithSites(t, harness, harness+`: {mcp_servers: {site: {url: "FIRST/mcp", headers: {X-Token: "Bearer ${TOKEN}"}}}}`)
		r := w.start()
		r.putSecret("", "TOKEN", "the-value", server.address)
		run := r.complete("s", "@tool mcp__site__whoami {}", "@say done")
		equal(t, "the tool's result", run.GetToolCalls()[0].GetResult(), "Bearer *********")
		equal(t, "the server has got the value", slices.Contains(server.received(), "Bearer the-value"), true)
	})
}

func TestEachUserBringsAModelKey(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness))
		w.env = map[string]string{secrets.DefaultKeyVariable: secretsKey}
		for _, entry := range w.cfg.GetModels() {
			entry.ApiKeyEnv, entry.ApiKeySecret = "", "my_key"
		}
		r := w.start()
		r.putSecret("ann", "my_key", launch.Key)
		r.await(must(r.submitFor("ann", "hello"))(t), statusCompleted)
		calls := len(w.model.Requests())
		r.failsWith(must(r.submitFor("bob", "hello"))(t), "model_key_missing", "my_key", "turnstead secrets put")
		equal(t, "calls for a user with no key", len(w.model.Requests()), calls)
		r.putSecret("bob", "my_key", "a-key-that-the-vendor-refuses")
		contains(t, "a wrong key", r.await(must(r.submitFor("bob", "hello"))(t), statusFailed).GetFailure().GetMessage(), "401", "my_key")
	})
}

func TestTheKeyOfTheSecretsCanBeRotated(t *testing.T) {
	t.Parallel()
	w, echo, _ := worldWithSites(t, "claude")
	newKey := strings.Repeat("c3", 32)
	var r *replica
	restart := func(keys string) {
		if r != nil {
			r.stop()
		}
		w.env[secrets.DefaultKeyVariable] = keys
		r = w.start()
	}
	call := func() string { return r.exec("s", `curl -sS -H "X-Token: $TOKEN" `+echo.URL) }

	restart("")
	_, err := r.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "TOKEN", Value: "the-value", Hosts: []string{echo.address}})
	refused(t, err, failure.InvalidState, secrets.DefaultKeyVariable, "openssl rand -hex 32")
	restart(secretsKey)
	r.putSecret("", "TOKEN", "the-value", echo.address)
	unlisted := must(r.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "other", Value: "v", Hosts: []string{"api.example.com"}}))(t)
	contains(t, "the warning of a host that is not listed", fmt.Sprint(unlisted.GetWarnings()), "api.example.com", "allow_hosts")

	restart(newKey)
	contains(t, "with the new key alone", call(), "under a key that sandboxd does not have")
	restart(newKey + "," + secretsKey)
	contains(t, "the rotation", r.succeed("secrets", "rotate-key", "--json").stdout, `"rotated":2`)
	restart(newKey)
	call()
	equal(t, "what the host got", fmt.Sprint(echo.received()), "[the-value]")
}

func TestASecretIsOnlyItsOwners(t *testing.T) {
	t.Parallel()
	const jwtSecret = "e2e-secret-0123456789abcdef0123456789"
	w, echo, _ := worldWithSites(t, "claude", "setup: {script: 'true'}")
	w.env["JWT_SECRET"] = jwtSecret
	w.cfg = must(config.Parse("e2e.yaml", []byte(w.yaml+"auth: {jwt: {secret_env: JWT_SECRET}}\nsecrets: {max_per_user: 2}")))(t)
	r := w.start()
	as := func(user, scopes string) func(want int, method, path, body string) string {
		token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": user, "scopes": scopes}).SignedString([]byte(jwtSecret)))(t)
		return func(want int, method, path, body string) string {
			t.Helper()
			code, answer := fetch(t, method, r.url+path, body, "Authorization", "Bearer "+token)
			equal(t, fmt.Sprint(user, ": ", method, " ", path, ": ", answer), code, want)
			return answer
		}
	}
	const all = "secrets:read secrets:write secrets:delete agents:run agents:exec sessions:read sessions:write sessions:delete"
	ann, bob, runner := as("ann", all), as("bob", all), as("ann", "agents:run")
	secret := fmt.Sprintf(`{"value": "anns-value", "hosts": [%q]}`, echo.address)
	ann(200, "PUT", "/v1/secrets/TOKEN", secret)
	ann(200, "PUT", "/v1/secrets/second", secret)
	contains(t, "a third", ann(429, "PUT", "/v1/secrets/third", secret), "secrets.max_per_user")
	ann(200, "PUT", "/v1/secrets/second", secret)
	ann(400, "PUT", "/v1/secrets/second", `{"value": "two\nlines", "hosts": ["a.test"]}`)
	ann(403, "POST", "/v1/secrets:rotateKey", "{}")
	runner(403, "PUT", "/v1/secrets/TOKEN", secret)
	runner(403, "GET", "/v1/secrets", "")
	bob(404, "GET", "/v1/secrets/TOKEN", "")
	bob(404, "DELETE", "/v1/secrets/TOKEN", "")
	bob(403, "GET", "/v1/secrets?user_id=ann", "")
	bob(403, "DELETE", "/v1/secrets/TOKEN?user_id=ann", "")
	bob(403, "PUT", "/v1/secrets/TOKEN", `{"user_id": "ann", "value": "bobs-value", "hosts": ["a.test"]}`)

	// Whoever the caller is, this asks for a run as ann. It returns the run's events.
	callHost := func(caller func(int, string, string, string) string, session string) string {
		var run struct{ ID string }
		body := fmt.Sprintf(`{"agent_id": "coder", "session_id": %q, "user_id": "ann", "command": {"script": "curl -k -H X-Token:$TOKEN %s"}}`, session, echo.URL)
		check(t, json.Unmarshal([]byte(caller(200, "POST", "/v1/runs", body)), &run))
		return caller(200, "GET", "/v1/runs/"+run.ID+":watch", "")
	}
	callHost(ann, "anns")
	callHost(bob, "bobs")
	equal(t, "what the host got", strings.Join(echo.received(), " "), "anns-value "+secrets.Placeholder("TOKEN"))
	bob(404, "POST", "/v1/sessions/anns:pushBranch", `{"branch": "fix"}`)
	runner(403, "POST", "/v1/sessions/anns:pushBranch", `{"branch": "fix"}`)
	equal(t, "bob sees ann's cached setup", strings.Contains(bob(200, "GET", "/v1/setupCaches", ""), `"ann"`), false)
	bob(403, "POST", "/v1/setupCaches:clear", `{"user_id": "ann"}`)
	bob(200, "POST", "/v1/setupCaches:clear", "{}")
	contains(t, "ann's cached setups", ann(200, "GET", "/v1/setupCaches", ""), `"ann"`)

	// A write to the database cannot give a secret to another owner.
	conn := must(pgx.Connect(t.Context(), w.cfg.GetDatabaseUrl()))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	must(conn.Exec(t.Context(), "update turnstead.secrets set user_id = 'bob' where name = 'TOKEN'"))(t)
	contains(t, "a secret that was moved", callHost(bob, "bobs"), "has been altered")
}
