package invocation_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
)

func TestCredentialIsKnownBeforeTheBodyIsRead(t *testing.T) {
	want := &guestv1.Invocation{Method: "/m", Request: bytes.Repeat([]byte{0, 0xff}, 1<<19)}
	encoded, err := invocation.Encode("secret", want)
	if err != nil {
		t.Fatal(err)
	}
	body := bytes.NewReader(encoded)
	request, err := invocation.Open(body)
	if read := len(encoded) - body.Len(); err != nil || request.Credential != "secret" || read > 1024 {
		t.Fatalf("got %+v, %v after %d bytes", request, err, read)
	}
	if got, err := request.Call(); err != nil || !proto.Equal(got, want) {
		t.Errorf("the call differs: %v", err)
	}
	for _, bad := range []string{"", "[]", `{"prompt":"hello"}`, `{"auth":""}`, `{"auth":"` + strings.Repeat("a", 2000) + `"}`} {
		if _, err := invocation.Open(strings.NewReader(bad)); !errors.Is(err, invocation.ErrMalformed) {
			t.Errorf("%.20q gave %v", bad, err)
		}
	}
}

func TestCutAnswerIsNeitherAFrameNorMalformed(t *testing.T) {
	want := &guestv1.InvocationFrame{Kind: &guestv1.InvocationFrame_Message{Message: []byte("a message\n")}}
	var answer bytes.Buffer
	if err := invocation.WriteFrame(&answer, want); err != nil {
		t.Fatal(err)
	}
	for n := range answer.Len() - 1 {
		if got, err := invocation.NewFrames(bytes.NewReader(answer.Bytes()[:n])).Next(); err == nil || errors.Is(err, invocation.ErrMalformed) {
			t.Errorf("%d bytes gave %v, %v", n, got, err)
		}
	}
	crlf := ": a comment\r\n" + strings.ReplaceAll(answer.String(), "\n", "\r\n")
	if got, err := invocation.NewFrames(strings.NewReader(crlf)).Next(); err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, want := range map[string]error{"data: {}\n": invocation.ErrMalformed, "data: " + strings.Repeat("A", 10_000_000): invocation.ErrTooLarge} {
		if _, err := invocation.NewFrames(strings.NewReader(text)).Next(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
