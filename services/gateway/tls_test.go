package gateway_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/tlstest"
)

func TestBothPortsServeTLSAndFollowTheFiles(t *testing.T) {
	dir := t.TempDir()
	files := tlstest.Write(t, dir)
	g := start(t, fmt.Sprintf("gateway: {tls: {cert_file: %q, key_file: %q}}", files.Cert, files.Key))
	call := func(address string, trusted *tls.Config) error {
		c := must(client.New("https://"+address, client.WithTLS(trusted)))
		defer func() { _ = c.Close() }()
		_, err := c.Agents.GetCaller(g.ctx, &apiv1.GetCallerRequest{})
		return err
	}
	ports := []string{g.address, g.conn.Target()}
	for _, port := range ports {
		equal(t, "gRPC over TLS", call(port, files.Trusted), nil)
		_, err := apiv1.NewAgentServiceClient(dial(t, port)).GetCaller(g.ctx, &apiv1.GetCallerRequest{})
		equal(t, "gRPC in plain text", status.Code(err), codes.Unavailable)
	}

	// Like a browser, this client offers HTTP/2 as well.
	transport := &http.Transport{TLSClientConfig: files.Trusted.Clone(), ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	web := &http.Client{Transport: transport}
	get := func(url string) string {
		response := must(web.Get(url))
		defer response.Body.Close()
		equal(t, "HTTP/2 for "+url, response.ProtoMajor == 2, strings.HasPrefix(url, "https:"))
		return fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body))))
	}
	if got := get("https://" + g.address + "/v1/agents/coder"); !strings.HasPrefix(got, "200") || !strings.Contains(got, "Coder") {
		t.Errorf("REST over TLS gave %s", got)
	}
	equal(t, "plain HTTP", get("http://"+g.address+"/health"), "400 This gateway serves TLS: use https://\n")
	conn, _, err := websocket.Dial(g.ctx, "wss://"+g.address+"/workflows/ws", &websocket.DialOptions{HTTPClient: web, HTTPHeader: http.Header{"Origin": {"https://" + g.address}}})
	socket{g, must(conn, err)}.next().has("event=connected")
	_ = conn.CloseNow()

	equal(t, "half a replacement", os.WriteFile(files.Key, nil, 0o600), nil)
	equal(t, "a call during it", call(g.address, files.Trusted), nil)
	renewed := tlstest.Write(t, dir)
	for _, port := range ports {
		equal(t, "the new certificate", call(port, renewed.Trusted), nil)
		equal(t, "the old certificate", status.Code(call(port, files.Trusted)), codes.Unavailable)
	}
}

// A server that waited for the message, which these calls never send, would not answer.
func TestMessagesOfStrangersAreNotRead(t *testing.T) {
	g := start(t, withKey)
	withhold := func(ctx context.Context, method string) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream := must(g.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method))
		return stream.RecvMsg(&grpc_health_v1.HealthCheckResponse{})
	}
	for service, info := range g.service.Services() {
		want := codes.Unauthenticated
		if service == grpc_health_v1.Health_ServiceDesc.ServiceName {
			want = codes.OK
		}
		for _, method := range info.Methods {
			equal(t, method.Name, status.Code(withhold(g.as("wrong").ctx, "/"+service+"/"+method.Name)), want)
		}
	}
}
