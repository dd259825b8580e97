package agentcore

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	control "github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol"
	"github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol/types"
)

const (
	readyTimeout = 20 * time.Minute
	// roleAttempts bounds the wait for a new role or policy to reach AgentCore.
	roleAttempts = 20
)

type runtime = control.GetAgentRuntimeOutput

// findRuntime returns nil if there is none.
func (d *deployer) findRuntime(ctx context.Context) (*runtime, error) {
	for pages := control.NewListAgentRuntimesPaginator(d.control, &control.ListAgentRuntimesInput{}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the AgentCore runtimes of %s: %w", d.AWS.Region, err)
		}
		for _, listed := range page.AgentRuntimes {
			if aws.ToString(listed.AgentRuntimeName) != d.Name {
				continue
			}
			found, err := d.awaitStable(ctx, listed.AgentRuntimeId)
			switch {
			case err != nil:
				return nil, err
			case aws.ToString(found.Description) != managedDescription:
				return nil, fmt.Errorf("the runtime %s is not described as %q, so it is left alone: choose another --name", d.Name, managedDescription)
			case strings.HasPrefix(string(found.Status), "DELET"):
				return nil, fmt.Errorf("the runtime %s is %s: deploy again once it is gone, or choose another --name", d.Name, found.Status)
			}
			return found, nil
		}
	}
	return nil, nil
}

func (d *deployer) ensureRuntime(ctx context.Context, current *runtime, image, role string) (_ *Deployed, err error) {
	if current == nil {
		if !d.step("create the runtime %s, with the public network", d.Name) {
			return nil, nil
		}
		current, err = d.create(ctx, image, role)
		if err != nil {
			return nil, err
		}
	}
	// Only an update can require MMDSv2, so even a new runtime may need one.
	switch change := difference(current, image, role); {
	case change == "" && d.DryRun:
		d.step("update the runtime %s only if the build gives another image", d.Name)
	case change != "" && d.step("update the runtime %s, since %s", d.Name, change):
		current, err = d.update(ctx, current, image, role)
		if err != nil {
			return nil, err
		}
	}
	if d.DryRun {
		return nil, nil
	}
	if err := d.awaitEndpoint(ctx, current); err != nil {
		return nil, err
	}
	say(d.Progress, "The runtime %s is ready at version %s", d.Name, aws.ToString(current.AgentRuntimeVersion))
	deployed := &Deployed{ARN: aws.ToString(current.AgentRuntimeArn)}
	if current.LifecycleConfiguration != nil {
		deployed.MaxLifetimeSeconds = aws.ToInt32(current.LifecycleConfiguration.MaxLifetime)
	}
	return deployed, nil
}

// difference says why a runtime needs a new version, or is "". An image of "" is not compared.
func difference(r *runtime, image, role string) string {
	container, _ := r.AgentRuntimeArtifact.(*types.AgentRuntimeArtifactMemberContainerConfiguration)
	switch {
	case r.Status != types.AgentRuntimeStatusReady:
		return "it is " + string(r.Status)
	case container == nil || (image != "" && aws.ToString(container.Value.ContainerUri) != image):
		return "it has another image"
	case aws.ToString(r.RoleArn) != role:
		return "it has another role"
	case r.MetadataConfiguration == nil || !aws.ToBool(r.MetadataConfiguration.RequireMMDSV2):
		return "it does not require MMDSv2"
	}
	return ""
}

func artifact(image string) types.AgentRuntimeArtifact {
	return &types.AgentRuntimeArtifactMemberContainerConfiguration{Value: types.ContainerConfiguration{ContainerUri: &image}}
}

func (d *deployer) create(ctx context.Context, image, role string) (*runtime, error) {
	var created *control.CreateAgentRuntimeOutput
	err := d.onceRoleIsKnown(ctx, func() (err error) {
		created, err = d.control.CreateAgentRuntime(ctx, &control.CreateAgentRuntimeInput{
			AgentRuntimeName: &d.Name, Description: new(managedDescription), AgentRuntimeArtifact: artifact(image), RoleArn: &role,
			NetworkConfiguration:  &types.NetworkConfiguration{NetworkMode: types.NetworkModePublic},
			ProtocolConfiguration: &types.ProtocolConfiguration{ServerProtocol: types.ServerProtocolHttp},
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("create the runtime: %w", err)
	}
	return d.ready(ctx, created.AgentRuntimeId)
}

// update sends back every other setting, such as a VPC, since one that is left out may be reset.
func (d *deployer) update(ctx context.Context, r *runtime, image, role string) (*runtime, error) {
	err := d.onceRoleIsKnown(ctx, func() error {
		_, err := d.control.UpdateAgentRuntime(ctx, &control.UpdateAgentRuntimeInput{
			AgentRuntimeId: r.AgentRuntimeId, AgentRuntimeArtifact: artifact(image), RoleArn: &role,
			MetadataConfiguration: &types.RuntimeMetadataConfiguration{RequireMMDSV2: new(true)},

			AllowedPorts:                  r.AllowedPorts,
			AuthorizerConfiguration:       r.AuthorizerConfiguration,
			CapacityProviderConfiguration: r.CapacityProviderConfiguration,
			Description:                   r.Description,
			EnvironmentVariables:          r.EnvironmentVariables,
			FilesystemConfigurations:      r.FilesystemConfigurations,
			HooksConfiguration:            r.HooksConfiguration,
			LifecycleConfiguration:        r.LifecycleConfiguration,
			NetworkConfiguration:          r.NetworkConfiguration,
			PlatformVersion:               r.PlatformVersion,
			ProtocolConfiguration:         r.ProtocolConfiguration,
			RequestHeaderConfiguration:    r.RequestHeaderConfiguration,
			ResourceConfigurations:        r.ResourceConfigurations,
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("update the runtime: %w", err)
	}
	return d.ready(ctx, r.AgentRuntimeId)
}

// onceRoleIsKnown repeats a call that AgentCore refuses because of the role.
func (d *deployer) onceRoleIsKnown(ctx context.Context, call func() error) error {
	attempts := 0
	return d.poll(ctx, "the role to reach AgentCore", func(context.Context) (bool, error) {
		err := call()
		attempts++
		if attempts < roleAttempts && errorCode(err) == "ValidationException" && strings.Contains(strings.ToLower(err.Error()), "role") {
			return false, nil
		}
		return true, err
	})
}

func inProgress[S ~string](status S) bool { return status == "CREATING" || status == "UPDATING" }

// awaitStable returns the runtime once no change is under way. A dry run does not wait.
func (d *deployer) awaitStable(ctx context.Context, id *string) (r *runtime, err error) {
	err = d.poll(ctx, "the runtime", func(ctx context.Context) (bool, error) {
		r, err = d.control.GetAgentRuntime(ctx, &control.GetAgentRuntimeInput{AgentRuntimeId: id})
		if err != nil {
			return false, fmt.Errorf("read the runtime: %w", err)
		}
		return d.DryRun || !inProgress(r.Status), nil
	})
	return r, err
}

func (d *deployer) ready(ctx context.Context, id *string) (*runtime, error) {
	r, err := d.awaitStable(ctx, id)
	if err == nil && r.Status != types.AgentRuntimeStatusReady {
		err = fmt.Errorf("the runtime is %s: %s; correct that, and deploy again", r.Status, aws.ToString(r.FailureReason))
	}
	return r, err
}

// awaitEndpoint waits until new microVMs get the runtime's version.
func (d *deployer) awaitEndpoint(ctx context.Context, r *runtime) error {
	return d.poll(ctx, "the DEFAULT endpoint", func(ctx context.Context) (bool, error) {
		endpoint, err := d.control.GetAgentRuntimeEndpoint(ctx, &control.GetAgentRuntimeEndpointInput{AgentRuntimeId: r.AgentRuntimeId, EndpointName: new("DEFAULT")})
		switch {
		case errorCode(err) == "ResourceNotFoundException":
			return false, nil
		case err != nil:
			return false, fmt.Errorf("read the runtime's endpoint: %w", err)
		case endpoint.Status == types.AgentRuntimeEndpointStatusReady:
			return aws.ToString(endpoint.LiveVersion) == aws.ToString(r.AgentRuntimeVersion), nil
		case inProgress(endpoint.Status):
			return false, nil
		}
		return false, fmt.Errorf("the runtime's endpoint is %s: %s; correct that, and update the runtime in the AWS console", endpoint.Status, aws.ToString(endpoint.FailureReason))
	})
}

func (d *deployer) poll(ctx context.Context, what string, done func(context.Context) (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, readyTimeout, fmt.Errorf("waited %s for %s: deploy again to wait longer", readyTimeout, what))
	defer cancel()
	for first := true; ; first = false {
		if ok, err := done(ctx); ok || err != nil {
			return err
		}
		if first {
			say(d.Progress, "Waiting for %s", what)
		}
		select {
		case <-time.After(d.Poll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
