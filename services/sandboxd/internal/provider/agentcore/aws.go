package agentcore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/bedrockagentcore"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	// refusedPatience is for requests that AWS has turned away. It outlasts a teardown.
	refusedPatience = 30 * time.Second
	// unknownPatience is for those that may have arrived. It outlasts the 424s that follow a start.
	unknownPatience = 10 * time.Second
	firstPause      = 20 * time.Millisecond
	maxPause        = time.Second
	quotaPause      = 2 * time.Second
)

var errNoCredentials = errors.New("no AWS credentials")

func newClient(ctx context.Context, getenv func(string) string) (*bedrockagentcore.Client, error) {
	var options []func(*awsconfig.LoadOptions) error
	if id, secret := getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"); id != "" && secret != "" {
		options = append(options, awsconfig.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(id, secret, getenv("AWS_SESSION_TOKEN"))))
	}
	cfg, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	return bedrockagentcore.NewFromConfig(cfg, func(o *bedrockagentcore.Options) {
		// The SDK would resend what may have arrived, and would not retry a conflict.
		o.Retryer = aws.NopRetryer{}
		o.RetryMaxAttempts = 0
		o.Credentials = markedCredentials{cfg.Credentials}
		if endpoint := getenv("AWS_ENDPOINT_URL_BEDROCK_AGENTCORE"); endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
	}), nil
}

// findCredentials fails, with the remedy, unless a Provider would have some. It does not call AgentCore.
func findCredentials(ctx context.Context, getenv func(string) string) error {
	client, err := newClient(ctx, getenv)
	if err != nil {
		return fmt.Errorf("%w; correct AWS_PROFILE, or the files in ~/.aws", err)
	}
	if _, err := client.Options().Credentials.Retrieve(ctx); err != nil {
		return explainStart(providers.Runtime{}, errNoCredentials)
	}
	return nil
}

// markedCredentials lets a lack of credentials be told from other errors.
type markedCredentials struct{ aws.CredentialsProvider }

func (m markedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := m.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		err = fmt.Errorf("%w: %w", errNoCredentials, err)
	}
	return found, err
}

// statusOf returns the HTTP status of AWS's answer, or 0.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		return answer.HTTPStatusCode()
	}
	return 0
}

// backoff paces the repeats of one request. Every request that uses it is safe to send twice.
type backoff struct {
	since time.Time
	pause time.Duration
}

// wait reports whether to try again after err, once it is time to.
func (b *backoff) wait(ctx context.Context, err error) bool {
	if b.since.IsZero() {
		b.since = time.Now()
	}
	b.pause = min(max(2*b.pause, firstPause), maxPause)
	patience := unknownPatience
	switch status := statusOf(err); {
	case status == http.StatusPaymentRequired:
		patience = refusedPatience
		b.pause = quotaPause
	case status == http.StatusConflict || status == http.StatusTooManyRequests:
		patience = refusedPatience
	case status >= http.StatusBadRequest && status <= http.StatusNotFound, errors.Is(err, errNoCredentials):
		return false
	}
	return time.Since(b.since) < patience && background.Sleep(ctx, b.pause/2+rand.N(b.pause/2))
}

// explainStart names the cause and the remedy of a claim that has failed.
func explainStart(runtime providers.Runtime, err error) error {
	says := err.Error()
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		says = refusal.ErrorMessage()
	}
	switch status := statusOf(err); {
	case provider.IsLost(err):
		return err
	case errors.Is(err, errNoCredentials):
		return permanentFailure("sandboxd has no AWS credentials; give it a role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return permanentFailure("AWS refuses sandboxd's credentials (%s); they need bedrock-agentcore:InvokeAgentRuntime on %s and its endpoint", says, runtime.ARN)
	case status == http.StatusNotFound:
		return permanentFailure("AWS has no runtime %s with the endpoint %s; correct sandbox.runtime_arn", runtime.ARN, runtime.Endpoint)
	case status == http.StatusBadRequest:
		return permanentFailure("AWS refuses to invoke the runtime (%s); deploy it again", says)
	case status == http.StatusPaymentRequired || status == http.StatusTooManyRequests:
		return failure.New(failure.ProviderUnavailable, "an AgentCore quota is used up (%s); raise it, or lower nodes.max_computers or warm_computer_seconds", says)
	case status == http.StatusFailedDependency:
		return failure.New(failure.ComputerFailed, "the runtime's guest did not start (%s); see the runtime's log in CloudWatch, and check its image and network", says)
	}
	return err
}

// permanentFailure is the failure for a setup that no repeat can make work.
func permanentFailure(format string, args ...any) error {
	e := failure.New(failure.ComputerFailed, format, args...)
	e.Retryable = false
	return e
}
