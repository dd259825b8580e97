package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"time"
)

const agent = "chat"

// tenant calls the gateway under one tenant's name.
type tenant struct {
	name, server string
	secret       []byte
}

// token is a short-lived JWT. Its subject owns what it creates, and can see nothing else.
func (t tenant) token() string {
	claims, _ := json.Marshal(map[string]any{
		"sub": t.name, "aud": "turnstead", "exp": time.Now().Add(5 * time.Minute).Unix(),
		"scopes": []string{"agents:" + agent + ":run", "sessions:read"},
	})
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	mac := hmac.New(sha256.New, t.secret)
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

// refusal is an error to show with its HTTP status.
type refusal struct {
	status  int
	Message string
}

func (r refusal) Error() string { return r.Message }

// open returns the body of a successful answer.
func (t tenant) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, t.server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		refused := refusal{response.StatusCode, response.Status}
		_ = json.NewDecoder(response.Body).Decode(&refused)
		return nil, refused
	}
	return response.Body, nil
}

func (t tenant) call(ctx context.Context, method, path string, body []byte, answer any) error {
	stream, err := t.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer stream.Close()
	return json.NewDecoder(stream).Decode(answer)
}

// These have the fields of the API's messages that the application uses.
type (
	session struct{ ID, Name string }

	attachment struct {
		Name string `json:"name"`
		Data []byte `json:"data"`
	}

	run struct {
		ID, Status, Message, Content string
		SessionID                    string `json:"session_id"`
		EndTime                      string `json:"end_time"`
		Attachments                  []attachment
		Failure                      struct{ Message string }
		ChangedFiles                 struct {
			Files []struct{ Path, Kind string }
		} `json:"changed_files"`
	}

	event struct {
		Text struct{ Text string }
	}
)
