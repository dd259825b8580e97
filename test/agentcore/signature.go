package agentcore

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// signed checks Signature Version 4, without the SDK's help.
func signed(req *http.Request, body []byte) bool {
	match := authorization.FindStringSubmatch(req.Header.Get("Authorization"))
	stamp := req.Header.Get("X-Amz-Date")
	at, err := time.Parse("20060102T150405Z", stamp)
	if match == nil || err != nil || time.Since(at).Abs() > 5*time.Minute {
		return false
	}
	scope, names := []string{stamp[:8], Region, "bedrock-agentcore", "aws4_request"}, strings.Split(match[3], ";")
	if match[1] != AccessKeyID || match[2] != strings.Join(scope, "/") ||
		!slices.Contains(names, "host") || !slices.Contains(names, strings.ToLower(sessionHeader)) {
		return false
	}
	var headers strings.Builder
	for _, name := range names {
		value := strings.Join(req.Header.Values(name), ",")
		if name == "host" {
			value = req.Host
		}
		fmt.Fprintf(&headers, "%s:%s\n", name, value)
	}
	// The path is escaped a second time.
	canonical := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", req.Method, strings.ReplaceAll(req.URL.EscapedPath(), "%", "%25"),
		req.URL.Query().Encode(), &headers, match[3], sha256.Sum256(body))
	key := []byte("AWS4" + SecretAccessKey)
	for _, part := range append(scope, fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, match[2], sha256.Sum256([]byte(canonical)))) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key) == match[4]
}
