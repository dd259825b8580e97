// Package keyring finds the secrets that only sandboxd holds: the credentials
// of each entry of `models`, and those that a command may ask for.
//
// It links the clouds' libraries, so the guest must not import it.
package keyring

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/secrets/store"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// maxSecret is well within what the kernel allows one variable.
const maxSecret = 64 << 10

// Keyring implements relay.Keyring. Its methods may be called concurrently.
type Keyring struct {
	// Vault may be set before the first call. Without it, no user has a key of their own.
	Vault *vault.Vault

	models map[string]*configv1.Model
	getenv func(string) string
	log    *slog.Logger
	// identities has one for each entry that uses a cloud's credentials.
	identities map[string]*identity
}

// New returns a keyring that reads the variables which the config names through getenv.
// The clouds' libraries read the process's own environment. Nothing is read until it is needed.
func New(models map[string]*configv1.Model, getenv func(string) string, log *slog.Logger) *Keyring {
	k := &Keyring{models: models, getenv: getenv, log: log, identities: map[string]*identity{}}
	for name, model := range models {
		if kind := clouds.IdentityOf(model); kind != nil {
			k.identities[name] = &identity{library: libraries[kind], model: model}
		}
	}
	return k
}

// Entry returns an entry of `models`. It fails with model_key_missing unless the
// entry's variables are in order. Unlike a file or a cloud, those cannot recover.
func (k *Keyring) Entry(name string) (*configv1.Model, error) {
	_, err := k.fromVariables(name)
	return k.models[name], err
}

// SecretsFor is Secrets with a user's own key, if the entry takes one. A key that has
// expired is not replaced by the operator's, who would then pay unawares.
func (k *Keyring) SecretsFor(ctx context.Context, name, user string) (relay.Secrets, error) {
	model := k.models[name]
	secret := model.GetApiKeySecret()
	if secret == "" || k.Vault == nil {
		return k.Secrets(ctx, name)
	}
	found, err := k.Vault.Find(ctx, user, secret)
	own, hasOwn := found[secret]
	switch {
	case err != nil:
		return relay.Secrets{}, errors.New("sandboxd cannot reach Postgres")
	case !hasOwn && clouds.HasSharedKey(model):
		return k.Secrets(ctx, name)
	case !hasOwn:
		return relay.Secrets{}, store.Missing(secret)
	}
	secrets, err := k.fromVariables(name)
	if err := cmp.Or(err, own.CheckForModel(model.GetBaseUrl()), own.Unreadable); err != nil {
		return relay.Secrets{}, err
	}
	secrets.Key = own.Value
	return secrets, nil
}

// Secrets returns an entry's secrets as they are now, or fails with model_key_missing.
// What a cloud's library has said is only logged, since it tells of sandboxd's own machine.
func (k *Keyring) Secrets(ctx context.Context, name string) (relay.Secrets, error) {
	secrets, err := k.find(ctx, name)
	unfound, ok := errors.AsType[*identityError](err)
	switch {
	case !ok:
		return secrets, err
	case ctx.Err() != nil:
		return secrets, ctx.Err()
	}
	k.log.Warn("found no credentials for a model", "entry", name, "error", unfound.cause)
	missing := failure.New(failure.ModelKeyMissing, "%s; `turnstead doctor` says more", unfound.summary)
	// The cloud's token service may only be down for a moment.
	missing.Retryable = true
	return secrets, missing
}

// Check says why an entry has no secrets now, in full. It is for the operator.
func (k *Keyring) Check(ctx context.Context, name string) error {
	_, err := k.find(ctx, name)
	return err
}

// Refused drops the cloud credentials that an entry has. They may have been revoked, or replaced in their file.
func (k *Keyring) Refused(name string) {
	if id := k.identities[name]; id != nil {
		id.forget()
	}
}

func (k *Keyring) find(ctx context.Context, name string) (relay.Secrets, error) {
	secrets, err := k.fromVariables(name)
	if err != nil {
		return relay.Secrets{}, err
	}
	if id := k.identities[name]; id != nil {
		found, err := id.secrets(ctx, name)
		found.Headers = secrets.Headers
		return found, err
	}
	if path := k.models[name].GetApiKeyFile(); path != "" {
		secrets.Key, err = keyFromFile(path, name)
	}
	return secrets, err
}

// fromVariables returns those of an entry's secrets that are in variables.
func (k *Keyring) fromVariables(name string) (secrets relay.Secrets, err error) {
	model, ok := k.models[name]
	if !ok {
		return secrets, failure.New(failure.ModelKeyMissing, "sandboxd's config has no entry models.%s; add it, and restart sandboxd", name)
	}
	if variable := model.GetApiKeyEnv(); variable != "" {
		secrets.Key, err = k.variable(variable, "your key for models."+name)
		if err != nil {
			return secrets, err
		}
	}
	secrets.Headers = map[string]string{}
	for _, header := range slices.Sorted(maps.Keys(model.GetHeadersEnv())) {
		secrets.Headers[header], err = k.variable(model.GetHeadersEnv()[header], "the header "+header+" of models."+name)
		if err != nil {
			return secrets, err
		}
	}
	return secrets, nil
}

// variable returns a value that can be sent in a header. Its meaning is for messages.
func (k *Keyring) variable(name, meaning string) (string, error) {
	value := strings.TrimSpace(bom.Strip(k.getenv(name)))
	switch {
	case value == "":
		return "", failure.New(failure.ModelKeyMissing, "%s is not set; set it to %s where turnstead runs, and restart it", name, meaning)
	case !httpguts.ValidHeaderFieldValue(value):
		return "", failure.New(failure.ModelKeyMissing, "%s holds a line break or a control character; set it to %s alone, and restart turnstead", name, meaning)
	}
	return value, nil
}

// keyFromFile reads the file anew each time. That is cheap beside a model call, and
// unlike a watch or a time stamp it notices every change, also a swap of symbolic links.
func keyFromFile(path, entry string) (string, error) {
	content, err := readStart(path, maxSecret+1)
	key := strings.TrimSpace(bom.Strip(string(content)))
	var problem string
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		err = unreadable.Err
	}
	switch {
	case err != nil:
		problem = "cannot be read (" + err.Error() + ")"
	case key == "":
		problem = "is empty"
	case len(content) > maxSecret || !httpguts.ValidHeaderFieldValue(key):
		problem = "holds more than a key"
	default:
		return key, nil
	}
	return "", failure.New(failure.ModelKeyMissing, "the file %s %s; put your key for models.%s in it, alone and readable by sandboxd", path, problem, entry)
}

func readStart(path string, size int64) ([]byte, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}
