package auth

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// Pass is a kind of token that opens one preview, and nothing else. Like a session's token it is sealed, and not stored.
type Pass string

const (
	// URLPass goes in a URL, and is exchanged for a CookiePass.
	URLPass    Pass = "preview url "
	CookiePass Pass = "preview cookie "
)

// IssuePass returns a token for one preview.
func (a *Authenticator) IssuePass(kind Pass, preview uuid.UUID, expires time.Time) string {
	content := binary.AppendVarint(nil, expires.UnixMilli())
	return base64.RawURLEncoding.EncodeToString(a.seal.Seal(nil, nil, content, []byte(string(kind)+preview.String())))
}

// AcceptsPass reports whether a token is of this kind, is for this preview, and has not expired.
func (a *Authenticator) AcceptsPass(kind Pass, preview uuid.UUID, token string) bool {
	sealed, _ := base64.RawURLEncoding.DecodeString(token)
	content, err := a.seal.Open(nil, nil, sealed, []byte(string(kind)+preview.String()))
	expires, _ := binary.Varint(content)
	return err == nil && time.Now().UnixMilli() < expires
}
