package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
)

const (
	keyBytes   = 32
	keyIDBytes = 8
)

type key struct {
	id   []byte
	aead cipher.AEAD
}

// Keys are sandboxd's. It seals under the first, and opens what is under any. There may be none.
type Keys []key

// LoadKeys reads the variable of secrets.key_env. If the config names none and the default
// one is empty, it reads the file, and makes that with a new key if it is missing. The file may be "".
func LoadKeys(cfg *configv1.Config, getenv func(string) string, file string) (Keys, error) {
	variable := component.KeyVariable(cfg)
	text := strings.TrimSpace(getenv(variable))
	switch {
	case text != "":
		return parseKeys(variable, text)
	case cfg.GetSecrets().GetKeyEnv() != "":
		return nil, fmt.Errorf("secrets.key_env names the variable %s, which is not set: export it with the output of `openssl rand -hex 32`", variable)
	case file == "":
		return nil, nil
	}
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		content, err = makeKeyFile(file)
	}
	if err != nil {
		return nil, fmt.Errorf("get the key of the secrets: %w; correct that, or set %s", err, variable)
	}
	return parseKeys(file, string(content))
}

// makeKeyFile returns the file's content. The file appears whole or not at all, and of two processes that race, both get the winner's key.
func makeKeyFile(file string) ([]byte, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".key-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	material := make([]byte, keyBytes)
	_, _ = rand.Read(material)
	_, err = fmt.Fprintf(draft, "%x\n", material)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return nil, err
	}
	if err := os.Link(draft.Name(), file); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(file)
}

// parseKeys reads keys in hex, with commas or white space between them. Its errors name the place, and quote nothing.
func parseKeys(place, text string) (keys Keys, err error) {
	malformed := fmt.Errorf("%s must hold one or more keys of 64 hex digits, with commas between them: `openssl rand -hex 32` makes one", place)
	for field := range strings.FieldsSeq(strings.ReplaceAll(bom.Strip(text), ",", " ")) {
		material, err := hex.DecodeString(field)
		if err != nil || len(material) != keyBytes {
			return nil, malformed
		}
		derived, err := deriveKey(material)
		if err != nil {
			return nil, err
		}
		keys = append(keys, derived)
	}
	if len(keys) == 0 {
		return nil, malformed
	}
	return keys, nil
}

func deriveKey(material []byte) (key, error) {
	derived, err := hkdf.Key(sha256.New, material, nil, "turnstead secrets", keyBytes+keyIDBytes)
	if err != nil {
		return key{}, err
	}
	block, err := aes.NewCipher(derived[:keyBytes])
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return key{id: derived[keyBytes:], aead: aead}, err
}

func (keys Keys) find(id []byte) (key, bool) {
	at := slices.IndexFunc(keys, func(k key) bool { return bytes.Equal(k.id, id) })
	if at < 0 {
		return key{}, false
	}
	return keys[at], true
}
