package proxy

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/secrets/store"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// defaultUsername is the one that GitHub's app tokens need. Other tokens of the common hosts take any.
const defaultUsername = "x-access-token"

// FindSecrets returns those of the named secrets that an owner has.
type FindSecrets func(ctx context.Context, owner string, names ...string) (map[string]vault.Secret, error)

// turnSecrets are the secrets of a turn, as they are at one request.
type turnSecrets struct {
	byName map[string]vault.Secret
	// swappable names those whose placeholders count. The others serve only git's own requests.
	swappable []string
}

// secretsOf reads the secrets of a turn's agent, of its members and of its repositories.
func (p *Proxy) secretsOf(ctx context.Context, e execution.Execution) (turnSecrets, *refusal) {
	found := turnSecrets{swappable: slices.Clone(e.Agent.GetSecrets())}
	for _, member := range e.Agent.GetMembers() {
		found.swappable = append(found.swappable, member.GetSecrets()...)
	}
	names := slices.Clone(found.swappable)
	for _, remote := range e.Agent.GetGitAccess().GetRemotes() {
		if remote.GetSecret() != "" {
			names = append(names, remote.GetSecret())
		}
	}
	if len(names) == 0 {
		return found, nil
	}
	err := execution.RetryQuery(ctx, func(ctx context.Context) (err error) {
		found.byName, err = p.Secrets(ctx, e.User, names...)
		return err
	})
	if err != nil {
		return found, errNoPostgres
	}
	return found, nil
}

// concern reports whether one of the secrets is for this host and port, by either scheme.
func (t turnSecrets) concern(target hosts.Origin) bool {
	return len(t.at(target)) > 0
}

// at returns the secrets for a host and port, by either scheme. The host may repeat any that it has been sent.
func (t turnSecrets) at(target hosts.Origin) (found []vault.Secret) {
	other := target
	other.Secure = !target.Secure
	for _, secret := range t.byName {
		if secrets.Covers(secret.Hosts, target) || secrets.Covers(secret.Hosts, other) {
			found = append(found, secret)
		}
	}
	return found
}

// valueFor returns a secret's value if it may be sent to the target now.
func (t turnSecrets) valueFor(name string, target hosts.Origin) (string, *refusal) {
	secret, ok := t.byName[name]
	err := store.Missing(name)
	if ok {
		err = cmp.Or(secret.CheckFor(target), secret.Unreadable)
	}
	if err != nil {
		return "", refuse(http.StatusForbidden, "%v", err)
	}
	return secret.Value, nil
}

// exchange puts the values into a request, sends it once, and returns the answer with them masked.
// login is the repository whose secret the request needs, if it is one of git's.
func (t turnSecrets) exchange(transport http.RoundTripper, out *http.Request, target hosts.Origin, login *configv1.GitRemote) (*answer, *refusal) {
	encoded, refused := t.swap(out.Header, target)
	if refused != nil {
		return nil, refused
	}
	// Git LFS sends back the header that the host has given it, which is ours with the secret masked.
	own := out.Header.Get("Authorization")
	if login.GetSecret() != "" && (own == "" || strings.Contains(own, "****")) {
		value, refused := t.valueFor(login.GetSecret(), target)
		if refused != nil {
			return nil, refused
		}
		out.SetBasicAuth(cmp.Or(login.GetUsername(), defaultUsername), value)
		encoded = append(encoded, strings.TrimPrefix(out.Header.Get("Authorization"), basicPrefix))
	}
	askForReadableAnswer(out.Header)
	// Unlike a client, a transport follows no redirect, which could take a secret elsewhere.
	response, err := transport.RoundTrip(out)
	if err != nil {
		return nil, unreachable(target, err)
	}
	return newAnswer(response, redactorOf(t.at(target), encoded))
}

const basicPrefix = "Basic "

// swap replaces the placeholders in a request's headers, also within Basic credentials, and returns
// those credentials as they are now encoded. The placeholder of a secret for another host stays as it is.
func (t turnSecrets) swap(header http.Header, target hosts.Origin) (encoded []string, refused *refusal) {
	size := 0
	for _, values := range header {
		for i, value := range values {
			credentials, isBasic := decodeBasic(value)
			if !isBasic {
				credentials = value
			}
			swapped, refused := t.swapText(credentials, target)
			size += len(swapped)
			switch {
			case refused != nil:
				return nil, refused
			case size > maxSwapped:
				return nil, errHeadersTooLarge
			case !isBasic:
				values[i] = swapped
			case swapped != credentials:
				encoded = append(encoded, base64.StdEncoding.EncodeToString([]byte(swapped)))
				values[i] = basicPrefix + encoded[len(encoded)-1]
			}
		}
	}
	return encoded, nil
}

func decodeBasic(value string) (credentials string, isBasic bool) {
	scheme, rest, _ := strings.Cut(value, " ")
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(rest))
	return string(decoded), err == nil && strings.EqualFold(scheme, "basic")
}

// maxSwapped bounds the headers, which could otherwise grow by a value for each of a thousand placeholders.
const maxSwapped = 64 << 10

func (t turnSecrets) swapText(text string, target hosts.Origin) (string, *refusal) {
	var pairs []string
	size := len(text)
	for _, name := range t.swappable {
		count := strings.Count(text, secrets.Placeholder(name))
		if count == 0 || !secrets.Covers(t.byName[name].Hosts, target) {
			continue
		}
		value, refused := t.valueFor(name, target)
		if refused != nil {
			return "", refused
		}
		size += count * len(value)
		pairs = append(pairs, secrets.Placeholder(name), value)
	}
	if size > maxSwapped {
		return "", errHeadersTooLarge
	}
	return strings.NewReplacer(pairs...).Replace(text), nil
}

var errHeadersTooLarge = refuse(http.StatusRequestHeaderFieldsTooLarge, "with their secrets the headers would be over %d KiB", maxSwapped>>10)
