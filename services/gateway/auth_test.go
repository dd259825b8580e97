package gateway_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway"
)

var wildcard = regexp.MustCompile(`\{[^}]*\}`)

// routes lists every registered HTTP route, with those of the OpenAPI document in place of /v1/.
func (g replica) routes() (routes []string) {
	for _, route := range g.service.Routes() {
		if route.Pattern != "/v1/" {
			routes = append(routes, route.Pattern)
		}
	}
	for path, methods := range g.call("GET /openapi.json", "").value.(map[string]any)["paths"].(map[string]any) {
		for method := range methods.(map[string]any) {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestNothingIsLeftOpen(t *testing.T) {
	// The sockets ask for their tokens in a message: see TestSocketProtocol, and the tests of terminals in test/e2e.
	open := regexp.MustCompile(`^(GET (/\{\$\}|/console/.*|/health|/info|/workflows/ws|/v1/.*/socket|(/v1)?/openapi3?.json)|/grpc.health.v1.Health/\w+)$`)
	anyToken := regexp.MustCompile(`^(GET /v1/caller|/turnstead.v1.AgentService/GetCaller|/grpc.reflection.*)$`)
	// These routes check their input before the scope, so they need a valid body.
	bodies := map[string]string{createRun: background, "POST /sessions/{session}/rename": `{"session_name":"n"}`, "DELETE /sessions": `{"session_ids":["s"]}`,
		"POST /agents/coder/runs/{run}/continue": "session_id=s"}

	g := start(t, withJWT)
	sameRoute := strings.NewReplacer("/teams/", "/agents/", "/workflows/", "/agents/", "{agent}", "coder")
	scopeless := g.user("ann")
	forger := g.as(sign(jwt.SigningMethodHS256, []byte("wrong"), jwt.MapClaims{"sub": "ann", "scopes": []string{"agent_os:admin"}}))
	routes := g.routes()
	equal(t, "both kinds of route are walked", slices.Contains(routes, "GET /sessions") && slices.Contains(routes, "POST /v1/runs"), true)
	for _, route := range routes {
		if open.MatchString(route) {
			continue
		}
		target := wildcard.ReplaceAllString(strings.Replace(route, "{version}", "1", 1), noSuchID)
		if !strings.Contains(route, " /v1/") {
			target += "?session_id=s"
		}
		body := bodies[sameRoute.Replace(route)]
		equal(t, route, g.call(target, body).is(401).header.Get("WWW-Authenticate"), "Bearer")
		forger.call(target, body).is(401)
		if !anyToken.MatchString(route) {
			scopeless.call(target, body).is(403)
		}
	}
	for _, conn := range []*grpc.ClientConn{g.conn, dial(t, g.address)} {
		try := func(caller replica, method string) codes.Code {
			call := must(conn.NewStream(caller.ctx, &grpc.StreamDesc{ServerStreams: true}, method))
			_ = call.SendMsg(&emptypb.Empty{})
			return status.Code(call.RecvMsg(&emptypb.Empty{}))
		}
		equal(t, "health", try(g, "/grpc.health.v1.Health/Check"), codes.OK)
		for service, info := range g.service.Services() {
			for _, method := range info.Methods {
				if name := "/" + service + "/" + method.Name; !open.MatchString(name) {
					equal(t, name, try(g, name), codes.Unauthenticated)
					equal(t, name, try(forger, name), codes.Unauthenticated)
					if !anyToken.MatchString(name) {
						equal(t, name, try(scopeless, name), codes.PermissionDenied)
					}
				}
			}
		}
	}
	k := scopeless.socket()
	k.ask(`{"action":"start-agent","agent_id":"coder","message":"hi"}`).has("error_type=permission_denied")
	k.ask(`{"action":"reconnect","run_id":%q}`, noSuchID).has("error_type=permission_denied")
}

func TestSharedKey(t *testing.T) {
	g := start(t, withKey)
	g.call("GET /info", "").is(200, "auth_mode=security_key")
	g.call("GET /agents", "").is(401)
	g.as(secret+"x").call("GET /agents", "").is(401)
	g.call("GET /v1/tickets", "", "Authorization", "bearer  "+secret, "Host", "agents.example").is(200)
	g.as(secret).call("GET /queue/stats", "").is(200)
	k := g.socket()
	k.ask(`{"action":"authenticate","token":%q}`, secret).has("event=authenticated")
	k.ask(`{"action":"ping"}`).has("event=pong")
}

func TestJWTKeys(t *testing.T) {
	t.Parallel()
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	ecKey := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	stranger := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	save := func(text []byte) string {
		path := filepath.Join(t.TempDir(), "key")
		equal(t, "saving", os.WriteFile(path, append([]byte("\uFEFF"), strings.ReplaceAll(string(text), "\n", "\r\n")...), 0o600), nil)
		return path
	}
	toPEM := func(key any) []byte {
		return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key))})
	}
	b64 := base64.RawURLEncoding.EncodeToString
	point := must(ecKey.PublicKey.Bytes())
	jwks := fmt.Appendf(nil, `{"keys":[{"kty":"RSA","kid":"RS256","n":%q,"e":"AQAB"},{"kty":"EC","kid":"ES256","crv":"P-256","x":%q,"y":%q}]}`,
		b64(rsaKey.N.Bytes()), b64(point[1:33]), b64(point[33:]))
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(jwks) }))
	t.Cleanup(issuer.Close)

	keys := map[string]any{"HS256": []byte(secret), "HS512": []byte(secret), "RS256": rsaKey, "ES256": ecKey, "none": jwt.UnsafeAllowNoneSignatureType}
	for name, c := range map[string]struct{ source, accepted string }{
		"secret":    {"secret_env: SECRET", "HS256"},
		"RSA":       {"public_key_file: " + save(toPEM(rsaKey.Public())), "RS256"},
		"ECDSA":     {"public_key_file: " + save(toPEM(ecKey.Public())), "ES256"},
		"JWKS file": {"jwks_file: " + save(jwks), "RS256 ES256"},
		"JWKS URL":  {"jwks_url: '" + issuer.URL + "'", "RS256 ES256"},
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, "auth: {jwt: {audience: us, issuer: them, "+c.source+"}}")
			try := func(algorithm string, key any, claim string, value any) document {
				claims := jwt.MapClaims{"sub": "ann", "aud": "us", "iss": "them", "exp": time.Now().Add(time.Hour).Unix()}
				claims[claim] = value
				return g.as(sign(jwt.GetSigningMethod(algorithm), key, claims)).call("GET /v1/caller", "")
			}
			for algorithm, key := range keys {
				if !strings.Contains(c.accepted, algorithm) {
					try(algorithm, key, "sub", "ann").is(401)
					continue
				}
				try(algorithm, key, "sub", "ann").is(200, "user_id=ann", "isolated=true")
				try(algorithm, key, "exp", time.Now().Add(-time.Minute).Unix()).is(401)
				try(algorithm, key, "nbf", time.Now().Add(time.Hour).Unix()).is(401)
				try(algorithm, key, "aud", "others").is(401)
				try(algorithm, key, "iss", "others").is(401)
				try(algorithm, key, "sub", "").is(403)
			}
			try("HS256", toPEM(rsaKey.Public()), "sub", "ann").is(401)
			try("ES256", stranger, "sub", "ann").is(401)
		})
	}
}

func TestScopes(t *testing.T) {
	g := start(t, withJWT)
	runner := g.user("ann", "agents:coder:run")
	id := runner.call(createRun, background+"&session_id=s&user_id=bob").is(202).get("run_id")
	runner.call("POST /agents/other/runs", background).is(403)
	poll := "GET /agents/coder/runs/" + id + "?session_id=s"
	runner.call(poll, "").is(403)
	g.user("ann", "agents:read").call(poll, "").is(403)
	g.user("ann", "agents:*:read", "agents:run").call(poll, "").is(200, "user_id=ann")
	elsewhere := g.user("ann", "agents:other:read", "agents:other:run")
	elsewhere.call("GET /agents", "").is(200, "#=1", "0.id=other")
	for _, route := range []string{"POST /v1/runs/" + id + ":cancel", "GET /v1/runs/" + id + ":watch", "GET /v1/runs", "GET /v1/runs?session_id=s"} {
		elsewhere.call(route, "").is(403)
	}
	reader := g.user("ann", "sessions:s:read")
	reader.call("GET /sessions/s/runs", "").is(200, "#=1")
	for _, route := range []string{"GET /sessions", "GET /sessions/t", "PATCH /sessions/s", "DELETE /sessions/s", "GET /config"} {
		reader.call(route, "").is(403)
	}
	g.user("ann", "agents:run", "agent_os:*:admin").call("GET /queue/stats", "").is(403)
	g.user("root", "agent_os:admin").call(poll, "").is(200)
	pinned := g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ann", "scopes": "agents:run", "session_id": "pinned"}))
	pinned.call(createRun, background+"&session_id=s").is(202, "session_id=pinned")
}

var userScopes = []string{"agents:read", "agents:run", "sessions:read", "sessions:write", "sessions:delete"}

func TestIsolation(t *testing.T) {
	g := start(t, withJWT)
	ann, bob := g.user("ann", userScopes...), g.user("bob", userScopes...)
	id := ann.submit("s")
	for _, route := range []string{
		"GET /agents/coder/runs?session_id=s", "GET /agents/coder/runs/RUN?session_id=s", "POST /agents/coder/runs/RUN/cancel",
		"POST /agents/coder/runs/RUN/resume", "GET /sessions/s?user_id=ann", "PATCH /sessions/s", "DELETE /sessions/s",
		"GET /sessions/s/runs", "GET /sessions/s/runs/previews", "GET /sessions/s/runs/RUN",
		"GET /v1/runs/RUN", "GET /v1/runs/RUN:watch", "GET /v1/runs/RUN:wait", "POST /v1/runs/RUN:cancel", "GET /v1/runs?session_id=s",
		"GET /v1/sessions/s", "PATCH /v1/sessions/s", "DELETE /v1/sessions/s",
	} {
		bob.call(strings.Replace(route, "RUN", id, 1), "").is(404)
	}
	bob.call("POST /agents/coder/runs/"+noSuchID+"/cancel", "").is(404)
	bob.call("POST /sessions/s/rename", `{"session_name":"mine"}`).is(404)
	bob.call("DELETE /sessions", `{"session_ids":["s"]}`).is(404)
	bob.call(createRun, background+"&session_id=s&user_id=ann").is(404)
	bob.call("GET /sessions?user_id=ann", "").is(200, "data.#=0", "meta.total_count=0")
	bob.call("GET /v1/runs?run_ids="+id, "").is(200, "runs.#=0")
	bob.socket().ask(`{"action":"reconnect","run_id":%q}`, id).has("error_type=run_not_found")
	_, err := must(bob.runs.WatchRun(bob.ctx, &apiv1.WatchRunRequest{RunId: id})).Recv()
	equal(t, "gRPC", status.Code(err), codes.NotFound)

	ann.call("GET /sessions/s/runs", "").is(200, "#=1", "0.status=PENDING")
	ann.call("POST /agents/coder/runs/"+id+"/cancel", "").is(200)
	g.cfg.Auth.Jwt.UserIsolation = new(false)
	bob.another().call("GET /v1/runs/"+id, "").is(200, "status=RUN_STATUS_CANCELLED")
}

// publicListener only claims a public address.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 7777} }

func TestListeningBeyondLoopbackNeedsAuth(t *testing.T) {
	local := listen()
	defer local.Close()
	for _, options := range []gateway.Options{{HTTP: publicListener{}, GRPC: local}, {HTTP: local, GRPC: publicListener{}}} {
		options.Getenv = getenv
		for _, auth := range []string{"", withKey} {
			cfg := pgtest.Config(t, "agents: [{id: coder, harness: claude}]\n"+auth)
			service, err := gateway.New(t.Context(), cfg, pgtest.Open(t, cfg), pgtest.Log(t), options)
			if auth != "" {
				_ = must(service, err).Close()
			} else if err == nil || !strings.Contains(err.Error(), "0.0.0.0:7777 without auth") {
				t.Errorf("without auth: %v", err)
			}
		}
	}
}

func TestHostOriginAndCORS(t *testing.T) {
	g := start(t, "gateway: {cors_origins: ['https://App.example/']}")
	for _, route := range []string{createRun, "GET /v1/runs", "GET /workflows/ws", "GET /health"} {
		for _, header := range [][]string{{"Host", "rebound.example"}, {"Host", "localhost.example"}, {"Origin", "https://other.example"}, {"Origin", "null"}} {
			equal(t, route, g.call(route, background, header...).is(403).header.Get("Access-Control-Allow-Origin"), "")
		}
	}
	g.call("GET /sessions", "", "Host", "LocalHost:1", "Origin", "http://localhost:1").is(200, "data.#=0")
	const app = "https://app.example"
	equal(t, "allowed", g.call("GET /agents", "", "Origin", app).is(200).header.Get("Access-Control-Allow-Origin"), app)

	// A browser sends no token with a preflight, and must be able to read a 401.
	g.cfg.Auth = must(config.Parse("test", []byte("agents: [{id: coder, harness: claude}]\n"+withKey))).GetAuth()
	g = g.another()
	preflight := g.call("OPTIONS /v1/runs", "", "Origin", app, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization")
	equal(t, "preflight", preflight.is(204).header.Get("Access-Control-Allow-Headers"), "authorization")
	equal(t, "refusal", g.call("GET /agents", "", "Origin", app).is(401).header.Get("Access-Control-Allow-Origin"), app)
	equal(t, "unlisted", g.as(secret).call("GET /agents", "", "Origin", "https://other.example").is(200).header.Get("Access-Control-Allow-Origin"), "")
}
