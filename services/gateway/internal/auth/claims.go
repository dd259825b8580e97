package auth

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/failure"
)

// noClaim, as auth.jwt.session_id_claim, reads none.
const noClaim = "none"

// usualScopeClaims are where identity providers put scopes. None counts unless the operator
// names it, since some providers put there whatever a client asks for.
var usualScopeClaims = []string{"scopes", "scope", "scp", "permissions", "roles"}

// claims is a verified token's body.
type claims struct {
	jwt.RegisteredClaims
	all map[string]any
	// exact keeps the digits of numbers, which as users' ids may not fit a float.
	exact map[string]any
}

func (c *claims) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&c.exact); err != nil {
		return err
	}
	if err := json.Unmarshal(data, &c.all); err != nil {
		return err
	}
	return json.Unmarshal(data, &c.RegisteredClaims)
}

// findClaim takes a name as it is if there is such a claim, and otherwise as a path with dots.
func findClaim(object map[string]any, name string) any {
	if value, ok := object[name]; ok {
		return value
	}
	for i, letter := range name {
		if inner, ok := object[name[:i]].(map[string]any); ok && letter == '.' {
			return findClaim(inner, name[i+1:])
		}
	}
	return nil
}

// id returns a claim that is text or a number, or else "".
func (c *claims) id(name string) string {
	switch value := findClaim(c.exact, name).(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}

// words returns those of a claim that is a text or a list of texts.
func (c *claims) words(name string) (words []string) {
	value := findClaim(c.exact, name)
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		text, _ := item.(string)
		words = append(words, strings.Fields(text)...)
	}
	return words
}

// principalOf reads the claims that the settings name.
func (a *Authenticator) principalOf(c *claims) (*Principal, error) {
	p := &Principal{Subject: c.id(a.jwt.GetUserIdClaim()), Claims: c.all}
	if name := a.jwt.GetSessionIdClaim(); !strings.EqualFold(name, noClaim) {
		p.SessionID = c.id(name)
	}
	if c.ExpiresAt != nil {
		p.Expires = c.ExpiresAt.Time
	}
	for _, name := range a.jwt.GetScopesClaim() {
		p.Scopes = append(p.Scopes, c.words(name)...)
	}
	if at := slices.IndexFunc(usualScopeClaims, func(name string) bool { return len(c.words(name)) > 0 }); at >= 0 && len(p.Scopes) == 0 {
		p.hint = fmt.Sprintf("; its claim `%s` counts only if the operator names it in auth.jwt.scopes_claim", usualScopeClaims[at])
	}
	p.IsAdmin = slices.Contains(p.Scopes, adminScope)
	p.Isolated = a.jwt.GetUserIsolation() && !p.IsAdmin
	if (p.Isolated && p.Subject == "") || strings.ContainsFunc(p.Subject, unicode.IsControl) {
		return nil, failure.New(failure.PermissionDenied, "the token names no valid user: give it a `%s` claim", a.jwt.GetUserIdClaim())
	}
	return p, nil
}
