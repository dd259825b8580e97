// Package agentcore deploys a runtime to Amazon Bedrock AgentCore, and checks one.
// The provider that uses a runtime belongs to sandboxd.
package agentcore

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	control "github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// managedDescription is the description of a role or runtime that Deploy made. It changes no others.
const managedDescription = "Managed by turnstead agentcore deploy"

// A name must suit a runtime and a repository, and leave room for the region in a role's.
var validName = regexp.MustCompile(`^[a-z](_?[a-z0-9])*$`)

const maxName = 32

// Image is the runtime's image.
type Image interface {
	// Build makes it on this machine.
	Build(ctx context.Context) error
	// Push sends it to a repository, and returns its name there by digest.
	Push(ctx context.Context, repository, user, password string) (string, error)
}

// DeployOptions says what to deploy.
type DeployOptions struct {
	AWS aws.Config
	// Name is the runtime's. Those of the repository and the role derive from it.
	Name  string
	Image Image
	// DryRun only reads.
	DryRun bool
	// Poll is the pause between two looks at something that AWS has not finished.
	Poll     time.Duration
	Progress io.Writer
}

// Deployed is a runtime that is ready.
type Deployed struct {
	ARN                string
	MaxLifetimeSeconds int32
}

type deployer struct {
	DeployOptions
	ecr     *ecr.Client
	iam     *iam.Client
	control *control.Client
	caller  arn.ARN
}

// Deploy brings the repository, the image, the role and the runtime up to date.
// After a failure, another call goes on from there. A dry run returns nil.
func Deploy(ctx context.Context, options DeployOptions) (*Deployed, error) {
	options.Name = strings.ToLower(strings.TrimSpace(options.Name))
	if !validName.MatchString(options.Name) || len(options.Name) > maxName {
		return nil, fmt.Errorf("%q cannot name a runtime: use up to %d letters, digits and single underscores, starting with a letter", options.Name, maxName)
	}
	if options.AWS.Region == "" {
		return nil, errors.New("no AWS region is set: give --region, or set AWS_REGION")
	}
	d := &deployer{DeployOptions: options, ecr: ecr.NewFromConfig(options.AWS), iam: iam.NewFromConfig(options.AWS), control: control.NewFromConfig(options.AWS)}
	deployed, err := d.deploy(ctx)
	return deployed, namePermission(err)
}

func (d *deployer) deploy(ctx context.Context) (*Deployed, error) {
	identity, err := sts.NewFromConfig(d.AWS).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err == nil {
		d.caller, err = arn.Parse(aws.ToString(identity.Arn))
	}
	if err != nil {
		return nil, fmt.Errorf("find the AWS account: %w; set AWS_PROFILE or the access key's variables, or run `aws sso login`", err)
	}
	say(d.Progress, "Account %s, region %s, as %s", d.caller.AccountID, d.AWS.Region, d.caller)

	// What can be refused comes first, so that a refusal leaves nothing behind.
	current, err := d.findRuntime(ctx)
	if err != nil {
		return nil, err
	}
	role, err := d.findRole(ctx)
	if err != nil {
		return nil, err
	}
	if d.step("build the linux/arm64 image") {
		if err := d.Image.Build(ctx); err != nil {
			return nil, err
		}
	}
	image, err := d.publish(ctx)
	if err != nil {
		return nil, err
	}
	roleARN, err := d.ensureRole(ctx, role)
	if err != nil {
		return nil, err
	}
	return d.ensureRuntime(ctx, current, image, roleARN)
}

func say(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }

// step announces a change, and reports whether to make it.
func (d *deployer) step(format string, args ...any) bool {
	if d.DryRun {
		say(d.Progress, "Would "+format, args...)
	} else {
		say(d.Progress, "==> "+strings.ToUpper(format[:1])+format[1:], args...)
	}
	return !d.DryRun
}

// arn names a resource in the account and region.
func (d *deployer) arn(service, resource string) string {
	return arn.ARN{Partition: d.caller.Partition, Service: service, Region: d.AWS.Region, AccountID: d.caller.AccountID, Resource: resource}.String()
}

func (d *deployer) repositoryName() string { return d.Name + "-agentcore" }

// publish returns the image's name in ECR, or "" in a dry run.
func (d *deployer) publish(ctx context.Context) (string, error) {
	name := d.repositoryName()
	repository := ""
	switch found, err := d.ecr.DescribeRepositories(ctx, &ecr.DescribeRepositoriesInput{RepositoryNames: []string{name}}); {
	case err == nil && len(found.Repositories) > 0:
		repository = aws.ToString(found.Repositories[0].RepositoryUri)
	case err != nil && errorCode(err) != "RepositoryNotFoundException":
		return "", fmt.Errorf("look for the repository: %w", err)
	case d.step("create the repository %s", name):
		created, err := d.ecr.CreateRepository(ctx, &ecr.CreateRepositoryInput{RepositoryName: &name})
		if err != nil {
			return "", fmt.Errorf("create the repository: %w", err)
		}
		repository = aws.ToString(created.Repository.RepositoryUri)
	}
	if !d.step("push the layers that %s lacks", name) {
		return "", nil
	}
	tokens, err := d.ecr.GetAuthorizationToken(ctx, &ecr.GetAuthorizationTokenInput{})
	if err != nil {
		return "", fmt.Errorf("log in to ECR: %w", err)
	}
	if len(tokens.AuthorizationData) == 0 {
		return "", errors.New("log in to ECR: it gave no token; try again")
	}
	login, err := base64.StdEncoding.DecodeString(aws.ToString(tokens.AuthorizationData[0].AuthorizationToken))
	if err != nil {
		return "", fmt.Errorf("read ECR's token: %w", err)
	}
	user, password, _ := strings.Cut(string(login), ":")
	image, err := d.Image.Push(ctx, repository, user, password)
	if err != nil {
		return "", fmt.Errorf("push to %s: %w; the Docker engine must reach it, and you need ecr:BatchCheckLayerAvailability, "+
			"ecr:InitiateLayerUpload, ecr:UploadLayerPart, ecr:CompleteLayerUpload, ecr:BatchGetImage and ecr:PutImage", repository, err)
	}
	return image, nil
}

func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

var actionPrefixes = map[string]string{ecr.ServiceID: "ecr", iam.ServiceID: "iam", control.ServiceID: "bedrock-agentcore"}

// namePermission adds the action that AWS refused.
func namePermission(err error) error {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok || !strings.HasPrefix(errorCode(err), "AccessDenied") || actionPrefixes[call.ServiceID] == "" {
		return err
	}
	action := actionPrefixes[call.ServiceID] + ":" + call.OperationName
	if call.OperationName == "CreateAgentRuntime" || call.OperationName == "UpdateAgentRuntime" {
		action += ", iam:PassRole and any other action that AWS names here"
	}
	return fmt.Errorf("%w; allow %s, and deploy again", err, action)
}
