package keyring

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

const (
	// bedrockService is the name under which calls to Bedrock's Messages API are signed.
	bedrockService = "bedrock-mantle"
	// awsRenewal is how long before their end credentials are renewed, so that none expire on the way.
	awsRenewal = time.Minute
)

// openAWS uses the SDK's default chain: variables, a web identity, a profile, or the role of a container or an instance.
func openAWS(ctx context.Context, model *configv1.Model) (source, error) {
	renewEarly := config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = awsRenewal })
	cfg, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(model.GetRegion()), renewEarly)
	if err != nil {
		return nil, err
	}
	signer := v4.NewSigner()
	return func(ctx context.Context) (relay.Secrets, error) {
		found, err := cfg.Credentials.Retrieve(ctx)
		if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
			// The SDK's error can quote what the program has printed.
			return relay.Secrets{}, errors.New("the profile's credential_process gave no valid credentials")
		} else if err != nil {
			return relay.Secrets{}, err
		}
		sign := func(req *http.Request, body io.Reader) error {
			hash := sha256.New()
			if _, err := io.Copy(hash, body); err != nil {
				return err
			}
			return signer.SignHTTP(req.Context(), found, req, hex.EncodeToString(hash.Sum(nil)), bedrockService, model.GetRegion(), time.Now())
		}
		return relay.Secrets{Sign: sign, SigningKeys: []string{found.AccessKeyID, found.SecretAccessKey, found.SessionToken}}, nil
	}, nil
}
