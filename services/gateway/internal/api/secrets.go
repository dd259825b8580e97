package api

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/secrets"
	secretstore "github.com/turnstead/turnstead/internal/secrets/store"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

const (
	maxSecretBytes = 16 << 10
	maxSecretHosts = 16
	// shortSecret is the length below which a value is likely to occur in answers by chance.
	shortSecret = 8
)

type secretService struct {
	apiv1.UnimplementedSecretServiceServer
	*Backend
}

func (s secretService) PutSecret(ctx context.Context, req *apiv1.PutSecretRequest) (secret *apiv1.Secret, err error) {
	req.Name = strings.TrimSpace(req.GetName())
	req.UserId, err = ownerOf(ctx, auth.SecretsWrite, req.GetName(), req.GetUserId())
	if err != nil {
		return nil, err
	}
	if err := s.checkSecret(req); err != nil {
		return nil, err
	}
	secret, err = callPeer(ctx, s.Vault.PutSecret, req)
	if err != nil {
		return nil, err
	}
	secret.Warnings = s.warningsOf(req)
	return secret, nil
}

// checkSecret also rewrites the value and the hosts into one form. No message quotes the value.
func (s secretService) checkSecret(req *apiv1.PutSecretRequest) error {
	if err := secrets.CheckName(req.GetName()); err != nil {
		return failure.Invalid("name", "%v", err)
	}
	req.Value = strings.TrimSpace(bom.Strip(req.GetValue()))
	switch value := req.GetValue(); {
	case value == "":
		return failure.Invalid("value", "is empty: give the token or the password")
	case len(value) > maxSecretBytes:
		return failure.Invalid("value", "is over %d KiB: give the token alone", maxSecretBytes>>10)
	case !httpguts.ValidHeaderFieldValue(value):
		return failure.Invalid("value", "holds a line break or a control character: a secret is sent in a header, so give one line")
	case req.GetExpireTime() != nil && !req.GetExpireTime().AsTime().After(time.Now()):
		return failure.Invalid("expire_time", "has passed: give a later one, or leave it out")
	case len(req.GetHosts()) == 0 && !s.isModelKey(req.GetName()):
		return failure.Invalid("hosts", "is missing: name the hosts that may get the secret, such as api.example.com")
	case len(req.GetHosts()) > maxSecretHosts:
		return failure.Invalid("hosts", "has too many entries: give at most %d", maxSecretHosts)
	}
	for i, entry := range req.GetHosts() {
		host, err := secrets.ParseHost(entry)
		if err != nil {
			return failure.Invalid("hosts", "cannot use its entry %d: %v", i+1, err)
		}
		req.Hosts[i] = host.String()
	}
	return nil
}

func (s secretService) isModelKey(name string) bool {
	for _, model := range s.Config.GetModels() {
		if model.GetApiKeySecret() == name {
			return true
		}
	}
	return false
}

// warningsOf does not refuse a host, since the operator may be about to list it.
func (s secretService) warningsOf(req *apiv1.PutSecretRequest) (warnings []string) {
	if s.isModelKey(req.GetName()) {
		return nil
	}
	var listed []string
	for _, user := range component.Users(s.Config) {
		listed = slices.Concat(listed, user.GetSandbox().GetAllowHosts(), user.GetSandbox().GetGitHosts())
	}
	for _, entry := range req.GetHosts() {
		host, _ := secrets.ParseHost(entry)
		if !strings.HasPrefix(host.Host, "*") && !hosts.Lists(listed, host.Origin) {
			warnings = append(warnings, fmt.Sprintf("no sandbox may reach %s: the operator must add it to sandbox.allow_hosts or sandbox.git_hosts", host.Entry()))
		}
	}
	if len(req.GetValue()) < shortSecret {
		warnings = append(warnings, "the value is so short that masking it may garble the answers of its hosts: use a token")
	}
	return warnings
}

func (s secretService) GetSecret(ctx context.Context, req *apiv1.GetSecretRequest) (*apiv1.Secret, error) {
	name := strings.TrimSpace(req.GetName())
	owner, err := ownerOf(ctx, auth.SecretsRead, name, req.GetUserId())
	if err != nil {
		return nil, err
	}
	return secretstore.Get(ctx, s.DB, owner, name)
}

func (s secretService) ListSecrets(ctx context.Context, req *apiv1.ListSecretsRequest) (*apiv1.ListSecretsResponse, error) {
	owner, err := ownerOf(ctx, auth.SecretsRead, "", req.GetUserId())
	if err != nil {
		return nil, err
	}
	all, err := secretstore.List(ctx, s.DB, owner)
	return &apiv1.ListSecretsResponse{Secrets: all}, err
}

func (s secretService) DeleteSecret(ctx context.Context, req *apiv1.DeleteSecretRequest) (*emptypb.Empty, error) {
	name := strings.TrimSpace(req.GetName())
	owner, err := ownerOf(ctx, auth.SecretsDelete, name, req.GetUserId())
	if err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, secretstore.Delete(ctx, s.DB, owner, name)
}

func (s secretService) RotateSecretsKey(ctx context.Context, req *apiv1.RotateSecretsKeyRequest) (*apiv1.RotateSecretsKeyResponse, error) {
	return callPeer(ctx, s.Vault.RotateSecretsKey, req)
}
