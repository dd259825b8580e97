// Chat is a web application in which two tenants talk to Codex, over Turnstead's REST API.
// It stores nothing and checks no ownership: it calls the gateway as the tenant, and the gateway does both.
package main

import (
	"cmp"
	"crypto/rand"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "where to serve the pages")
	flag.Parse()
	a := &app{
		server:  strings.TrimSuffix(cmp.Or(os.Getenv("TURNSTEAD_SERVER"), "http://localhost:7777"), "/"),
		secret:  []byte(strings.TrimSpace(os.Getenv("CHAT_JWT_SECRET"))),
		tenants: map[string]string{},
	}
	if len(a.secret) == 0 {
		log.Fatal("set CHAT_JWT_SECRET to the value that Turnstead has")
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	// A secret link for each tenant stands in for your own sign-in.
	for _, name := range []string{"acme", "globex"} {
		pass := rand.Text()
		a.tenants[pass] = name
		fmt.Printf("%s: http://%s/sign-in/%s\n", name, listener.Addr(), pass)
	}
	server := &http.Server{Handler: a.routes(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
