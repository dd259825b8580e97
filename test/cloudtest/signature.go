package cloudtest

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// AWSKey is one set of AWS credentials.
type AWSKey struct{ ID, Secret, SessionToken string }

// Signed reports whether a request bears the key's Signature Version 4. It works that out without the SDK's help.
func (k AWSKey) Signed(req *http.Request, body []byte, service, region string) bool {
	stamp := req.Header.Get("X-Amz-Date")
	at, err := time.Parse("20060102T150405Z", stamp)
	if err != nil || time.Since(at).Abs() > 5*time.Minute || req.Header.Get("X-Amz-Security-Token") != k.SessionToken {
		return false
	}
	_, list, _ := strings.Cut(req.Header.Get("Authorization"), "SignedHeaders=")
	list, _, _ = strings.Cut(list, ",")
	names := strings.Split(list, ";")
	headers := req.Header.Clone()
	headers.Set("Host", req.Host)

	// The path is escaped a second time.
	lines := []string{req.Method, strings.ReplaceAll(req.URL.EscapedPath(), "%", "%25"), req.URL.Query().Encode()}
	for _, name := range names {
		lines = append(lines, name+":"+strings.Join(headers.Values(name), ","))
	}
	lines = append(lines, "", list, fmt.Sprintf("%x", sha256.Sum256(body)))

	scope := strings.Join([]string{stamp[:8], region, service, "aws4_request"}, "/")
	signature := []byte("AWS4" + k.Secret)
	for part := range strings.SplitSeq(scope, "/") {
		signature = sum(signature, part)
	}
	signature = sum(signature, fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, scope, sha256.Sum256([]byte(strings.Join(lines, "\n")))))
	want := fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%x", k.ID, scope, list, signature)
	return slices.Contains(names, "host") && req.Header.Get("Authorization") == want
}

func sum(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
