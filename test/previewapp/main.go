// Previewapp is the server that tests run as a preview. It serves the files of its
// directory on $PORT, and has a few paths that show what reaches it and what leaves it.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/coder/websocket"
)

func main() {
	started := time.Now().UnixNano()
	http.Handle("/", http.FileServer(http.Dir(".")))
	http.HandleFunc("/started", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, started) })
	http.HandleFunc("/request", showRequest)
	http.HandleFunc("/headers", setHeaders)
	http.HandleFunc("/hints", sendHints)
	http.HandleFunc("/echo", echo)
	http.HandleFunc("/events", sendEvents)
	http.HandleFunc("/socket", echoSocket)
	http.HandleFunc("/run", run)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}

func showRequest(w http.ResponseWriter, r *http.Request) {
	fmt.Println("request", r.URL.RawQuery)
	r.Header.Set("Host", r.Host)
	r.Header.Set("Query", r.URL.RawQuery)
	_ = json.NewEncoder(w).Encode(r.Header)
}

// setHeaders answers with each parameter of the query as a header.
func setHeaders(w http.ResponseWriter, r *http.Request) {
	for name, values := range r.URL.Query() {
		w.Header()[name] = values
	}
}

func sendHints(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Link", "<http://elsewhere.test/data>; rel=preload; as=image")
	w.WriteHeader(http.StatusEarlyHints)
	w.Header().Del("Link")
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

// sendEvents sends one event, and then keeps the stream open.
func sendEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: first\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// echoSocket refuses an Origin that is not its Host, as dev servers do.
func echoSocket(w http.ResponseWriter, r *http.Request) {
	fmt.Println("socket", r.URL.RawQuery)
	conn, err := websocket.Accept(w, r, nil)
	for err == nil {
		var kind websocket.MessageType
		var message []byte
		kind, message, err = conn.Read(r.Context())
		if err == nil {
			err = conn.Write(r.Context(), kind, message)
		}
	}
}

// run answers with the output of the request's body as a script.
func run(w http.ResponseWriter, r *http.Request) {
	script, _ := io.ReadAll(r.Body)
	output, _ := exec.CommandContext(r.Context(), "bash", "-c", string(script)).CombinedOutput()
	_, _ = w.Write(output)
}
