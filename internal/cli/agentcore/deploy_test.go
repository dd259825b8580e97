package agentcore_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/turnstead/turnstead/internal/cli/agentcore"
)

const everything = "CreateRepository CreateRole PutRolePolicy CreateAgentRuntime"

// image stands in for the Docker engine. Its digest follows its content.
type image struct {
	content  string
	buildErr error
	built    bool
}

func (i *image) Build(context.Context) error {
	i.built = true
	return i.buildErr
}

func (i *image) Push(_ context.Context, repository, user, password string) (string, error) {
	if !i.built || user != "AWS" || user+":"+password != ecrLogin {
		return "", errors.New("no image, or a wrong login")
	}
	return fmt.Sprintf("%s@sha256:%x", repository, sha256.Sum256([]byte(i.content))), nil
}

type rig struct {
	*cloud
	options agentcore.DeployOptions
	image   image
}

func newRig(t *testing.T) *rig {
	r := &rig{cloud: newCloud(t)}
	r.options = agentcore.DeployOptions{
		AWS:  aws.Config{Region: region, BaseEndpoint: &r.url, Credentials: credentials.NewStaticCredentialsProvider(accessKey, "dummy", "")},
		Name: " Turnstead", Image: &r.image, Poll: time.Millisecond,
	}
	return r
}

// deploy checks what was changed, and that the progress or the error has the words.
func (r *rig) deploy(changes string, words ...string) *agentcore.Deployed {
	r.t.Helper()
	var said strings.Builder
	r.options.Progress = &said
	deployed, err := agentcore.Deploy(r.t.Context(), r.options)
	fmt.Fprintln(&said, "error:", err)
	if got := r.takeChanges(); got != changes {
		r.t.Fatalf("changed %q, want %q:\n%s", got, changes, &said)
	}
	for _, want := range words {
		if !strings.Contains(said.String(), want) {
			r.t.Fatalf("want %q in:\n%s", want, &said)
		}
	}
	return deployed
}

func TestDeployChangesOnlyWhatDiffers(t *testing.T) {
	r := newRig(t)
	if got := r.deploy(everything, "ready at version 1"); *got != (agentcore.Deployed{ARN: runtimeARN, MaxLifetimeSeconds: 28800}) || r.live != 1 {
		t.Errorf("got %+v, with version %d live", got, r.live)
	}
	r.deploy("", "ready at version 1")

	trust := r.trust
	policy := r.policy
	r.trust = `{}`
	r.policy = `{}`
	r.deploy("UpdateAssumeRolePolicy PutRolePolicy", "ready at version 1")
	if r.trust != trust || r.policy != policy {
		t.Errorf("the role was not put back: %s %s", r.trust, r.policy)
	}

	byHand := object{
		"networkConfiguration":   object{"networkMode": "VPC", "networkModeConfig": object{"subnets": []string{"subnet-1"}, "securityGroups": []string{"sg-1"}}},
		"lifecycleConfiguration": object{"idleRuntimeSessionTimeout": 60, "maxLifetime": 600},
		"environmentVariables":   object{"TZ": "UTC"},
	}
	for key, value := range byHand {
		r.runtime[key] = value
	}
	r.image.content = "a new guest"
	if got := r.deploy("UpdateAgentRuntime", "another image", "ready at version 2"); got.MaxLifetimeSeconds != 600 {
		t.Errorf("got %+v", got)
	}
	for key, want := range byHand {
		if fmt.Sprint(r.runtime[key]) != fmt.Sprint(want) {
			t.Errorf("%s became %v", key, r.runtime[key])
		}
	}
	r.deploy("", "ready at version 2")
}

func TestTheRoleMayOnlyPullAndLog(t *testing.T) {
	r := newRig(t)
	r.deploy(everything)
	var got strings.Builder
	for _, document := range []string{r.trust, r.policy} {
		var policy struct {
			Statement []struct{ Action, Resource, Principal, Condition any }
		}
		if err := json.Unmarshal([]byte(document), &policy); err != nil {
			t.Fatal(err)
		}
		for _, s := range policy.Statement {
			fmt.Fprintln(&got, strings.ReplaceAll(fmt.Sprintf("%v", s), " <nil>", ""))
		}
	}
	const want = `{sts:AssumeRole map[Service:bedrock-agentcore.amazonaws.com] map[ArnLike:map[aws:SourceArn:arn:aws:bedrock-agentcore:eu-west-1:123456789012:*] StringEquals:map[aws:SourceAccount:123456789012]]}
{ecr:GetAuthorizationToken *}
{[ecr:BatchGetImage ecr:GetDownloadUrlForLayer] arn:aws:ecr:eu-west-1:123456789012:repository/turnstead-agentcore}
{[logs:CreateLogGroup logs:CreateLogStream logs:DescribeLogStreams logs:PutLogEvents] arn:aws:logs:eu-west-1:123456789012:log-group:/aws/bedrock-agentcore/runtimes/turnstead-*}
{logs:DescribeLogGroups arn:aws:logs:eu-west-1:123456789012:log-group:*}
`
	if got.String() != want {
		t.Errorf("got:\n%s", &got)
	}
}

func TestDryRunChangesNothing(t *testing.T) {
	r := newRig(t)
	r.options.DryRun = true
	r.deploy("", "Would build", "Would create the repository", "Would push", "Would create the role", "Would create the runtime", "error: <nil>")
	if r.image.built {
		t.Error("it built the image")
	}
	r.options.DryRun = false
	r.deploy(everything)
	r.options.DryRun = true
	r.deploy("", "only if the build gives another image")
	r.trust = `{}`
	r.policy = `{}`
	r.runtime["roleArn"] = "another"
	r.deploy("", "Would reset who may assume", "Would set the policy", "Would update the runtime turnstead, since it has another role")
}

func TestDeployNamesAMissingPermissionAndThenGoesOn(t *testing.T) {
	r := newRig(t)
	for _, step := range [][2]string{
		{"bedrock-agentcore:ListAgentRuntimes"}, {"iam:GetRole"}, {"ecr:DescribeRepositories"}, {"ecr:CreateRepository"},
		{"ecr:GetAuthorizationToken", "CreateRepository"}, {"iam:CreateRole"}, {"iam:GetRolePolicy", "CreateRole"}, {"iam:PutRolePolicy"},
		{"bedrock-agentcore:CreateAgentRuntime", "PutRolePolicy"}, {"bedrock-agentcore:GetAgentRuntime", "CreateAgentRuntime"},
		{"bedrock-agentcore:GetAgentRuntimeEndpoint"},
	} {
		r.denied = step[0]
		r.deploy(step[1], "; allow "+step[0]+",")
	}
	r.denied = ""
	r.deploy("", "ready at version 1")
}

func TestDeployMendsARuntime(t *testing.T) {
	r := newRig(t)
	r.oldMetadata = true
	r.deploy(everything+" UpdateAgentRuntime", "MMDSv2", "ready at version 2")
	r.image.content = "new"
	r.failure = "the image is too large"
	r.deploy("UpdateAgentRuntime", "error: the runtime is UPDATE_FAILED: the image is too large")
	r.deploy("UpdateAgentRuntime", "ready at version 4")
	r.image.content = "newer"
	r.roleLag = 1000
	r.deploy("", "error: update the runtime", "Role validation failed")
}

func TestDeployRefusesBeforeAnyChange(t *testing.T) {
	for want, spoil := range map[string]func(*rig){
		"cannot name a runtime": func(r *rig) { r.options.Name = "my-runtime" },
		"up to 32":              func(r *rig) { r.options.Name = strings.Repeat("a", 33) },
		"give --region":         func(r *rig) { r.options.AWS.Region = "" },
		"set AWS_PROFILE":       func(r *rig) { r.denied = "sts:GetCallerIdentity" },
		"no guest":              func(r *rig) { r.image.buildErr = errors.New("no guest") },
		"error: the role":       func(r *rig) { r.trust = `{}` },
		"error: the runtime":    func(r *rig) { r.runtime = object{"status": "READY", "description": "someone else's"} },
	} {
		r := newRig(t)
		spoil(r)
		r.deploy("", want)
	}
}
