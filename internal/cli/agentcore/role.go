package agentcore

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

const policyName = "turnstead"

// roleName includes the region, because roles are global and this one's rights are for one region.
func (d *deployer) roleName() string { return d.Name + "-agentcore-" + d.AWS.Region }

func (d *deployer) trustPolicy() string {
	return fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{
  "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "bedrock-agentcore.amazonaws.com"},
  "Condition": {"StringEquals": {"aws:SourceAccount": %q}, "ArnLike": {"aws:SourceArn": %q}}
}]}`, d.caller.AccountID, d.arn("bedrock-agentcore", "*"))
}

// rolePolicy allows only pulling the image and writing logs, since any code in a microVM can use the role.
func (d *deployer) rolePolicy() string {
	return fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": "ecr:GetAuthorizationToken", "Resource": "*"},
  {"Effect": "Allow", "Action": ["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"], "Resource": %q},
  {"Effect": "Allow", "Action": ["logs:CreateLogGroup", "logs:CreateLogStream", "logs:DescribeLogStreams", "logs:PutLogEvents"], "Resource": %q},
  {"Effect": "Allow", "Action": "logs:DescribeLogGroups", "Resource": %q}
]}`, d.arn("ecr", "repository/"+d.repositoryName()),
		d.arn("logs", "log-group:/aws/bedrock-agentcore/runtimes/"+d.Name+"-*"), d.arn("logs", "log-group:*"))
}

// samePolicy compares a document with one from IAM, which percent-encodes and may reformat it.
func samePolicy(stored *string, want string) bool {
	var a, b any
	text, err := url.PathUnescape(aws.ToString(stored))
	return err == nil && json.Unmarshal([]byte(text), &a) == nil && json.Unmarshal([]byte(want), &b) == nil && reflect.DeepEqual(a, b)
}

// findRole returns nil if there is none.
func (d *deployer) findRole(ctx context.Context) (*types.Role, error) {
	switch found, err := d.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: new(d.roleName())}); {
	case errorCode(err) == "NoSuchEntity":
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("look for the role: %w", err)
	case aws.ToString(found.Role.Description) != managedDescription:
		return nil, fmt.Errorf("the role %s is not described as %q, so it is left alone: choose another --name", d.roleName(), managedDescription)
	default:
		return found.Role, nil
	}
}

// ensureRole returns the role's ARN, or "" if a dry run would create it.
func (d *deployer) ensureRole(ctx context.Context, role *types.Role) (string, error) {
	name := d.roleName()
	trust := d.trustPolicy()
	policy := d.rolePolicy()
	if role == nil {
		if !d.step("create the role %s, which may pull the image and write logs", name) {
			return "", nil
		}
		created, err := d.iam.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: &trust, Description: new(managedDescription)})
		if err != nil {
			return "", fmt.Errorf("create the role: %w", err)
		}
		role = created.Role
	} else if !samePolicy(role.AssumeRolePolicyDocument, trust) && d.step("reset who may assume the role %s", name) {
		if _, err := d.iam.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &name, PolicyDocument: &trust}); err != nil {
			return "", fmt.Errorf("set the role's trust policy: %w", err)
		}
	}
	stored, err := d.iam.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &name, PolicyName: new(policyName)})
	if err != nil && errorCode(err) != "NoSuchEntity" {
		return "", fmt.Errorf("read the role's policy: %w", err)
	}
	if (err != nil || !samePolicy(stored.PolicyDocument, policy)) && d.step("set the policy of the role %s", name) {
		if _, err := d.iam.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &name, PolicyName: new(policyName), PolicyDocument: &policy}); err != nil {
			return "", fmt.Errorf("set the role's policy: %w", err)
		}
	}
	return aws.ToString(role.Arn), nil
}
