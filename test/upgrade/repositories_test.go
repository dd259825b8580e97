//go:build integration

package upgrade

import (
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/githttp"
)

// secretsKeys has a newer key, and then the one under which fixtures are recorded. Both are dummies.
var secretsKeys = []string{strings.Repeat("22", 32), strings.Repeat("11", 32)}

// cloneAndPush leaves a secret, a cached setup, and a session that has been cloned and pushed.
func (in *installation) cloneAndPush(host githttp.Server) conversation {
	ctx := in.t.Context()
	_, err := in.PutSecret(ctx, &apiv1.PutSecretRequest{UserId: "user-1", Name: "git", Value: githttp.Token, Hosts: []string{host.Origin}})
	must(in.t, err)
	first := in.complete(&apiv1.CreateRunRequest{
		AgentId: "prepared", SessionId: "cloned", UserId: "user-1", Message: "@run echo two >> file\n@say Extended.",
		Source: &apiv1.Source{GitUrl: host.URL, Secret: "git", Username: githttp.Username},
	})
	push, err := in.PushBranch(ctx, &apiv1.PushBranchRequest{SessionId: "cloned", Branch: "fix", Message: "Extend"})
	must(in.t, err)
	in.await(push.GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED)
	// A setup that ran again would add a line.
	return conversation{"prepared", "cloned", []string{first.GetMessage()}, "git log -1 --format=%s; cat file installed", "Extend\none\ntwo\nonce"}
}

func (in *installation) allowGitHost(host githttp.Server) {
	component.Agent(in.cfg, "prepared").Sandbox.GitHosts = []string{host.Address}
}

// wantSecretsToOpen relies on a rotation, which must read each secret to seal it under the newer key.
func (in *installation) wantSecretsToOpen(want int32) {
	got, err := in.Secrets.RotateSecretsKey(in.t.Context(), &apiv1.RotateSecretsKeyRequest{})
	if err != nil || got.GetRotated() != want || got.GetUnreadable() != 0 {
		in.t.Errorf("the rotation of %d secrets gave %v, %v", want, got, err)
	}
}
