package store

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// cursor is a row's place in the order of its list. A list reads only the fields that it sorts by.
type cursor struct {
	Time   time.Time `json:",omitzero"`
	Number int32     `json:",omitzero"`
	Name   string    `json:",omitzero"`
	// ID or TextID breaks a tie.
	ID     uuid.UUID `json:",omitzero"`
	TextID string    `json:",omitzero"`
	// Group breaks a further tie in a report of usage.
	Group usageGroup `json:",omitzero"`
}

// pageToken is the last row that was sent, and a digest of the list that it was in.
type pageToken struct {
	After cursor
	List  string
	// Key and ID stand in place of After in the tokens of the first release, which a
	// client may hold across an upgrade. Both are values as Postgres writes them.
	Key, ID string `json:",omitzero"`
}

func encodeToken(token pageToken) (string, error) {
	text, err := json.Marshal(token)
	return base64.RawURLEncoding.EncodeToString(text), err
}

func decodeToken(encoded, list string) (cursor, error) {
	var token pageToken
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	switch {
	case err != nil || json.Unmarshal(text, &token) != nil:
		return cursor{}, ErrBadToken
	case token.Key != "" || token.ID != "":
		// Its digest was of a statement's text, and cannot be checked. The request's own filters still apply.
		return cursorFromText(token.Key, token.ID), nil
	case token.List != list:
		return cursor{}, ErrBadToken
	}
	return token.After, nil
}

// cursorFromText fills every field that the key or the id could be meant for.
func cursorFromText(key, id string) cursor {
	after := cursor{Name: key, TextID: id}
	var at pgtype.Timestamptz
	if at.Scan(key) == nil {
		after.Time = at.Time
	}
	if number, err := strconv.ParseInt(key, 10, 32); err == nil {
		after.Number = int32(number)
	}
	if parsed, err := uuid.Parse(id); err == nil {
		after.ID = parsed
	}
	return after
}
