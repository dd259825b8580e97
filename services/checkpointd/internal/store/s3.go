package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

const (
	// partBytes is the least that S3 takes.
	partBytes    = 5 << 20
	abortTimeout = 5 * time.Second
	// idleConnections is more than one call uses at once. With the SDK's 10, reading ahead would keep opening new ones.
	idleConnections = 64
)

type s3Bucket struct {
	bucket       *blob.Bucket
	client       *s3.Client
	name, prefix string
}

func openS3(ctx context.Context, u *url.URL) (*blob.Bucket, medium, error) {
	if u.User != nil {
		return nil, nil, errors.New("checkpoints.url must hold no credentials: give them as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, a profile or a role")
	}
	if u.Host == "" || u.Port() != "" {
		return nil, nil, errors.New("checkpoints.url must name a bucket, as s3://bucket/prefix?region=REGION or s3://bucket/prefix?endpoint=https://HOST:PORT")
	}
	query := u.Query()
	// Servers other than Amazon's seldom give each bucket a host name, or have regions.
	compatible := query.Has("endpoint")
	if compatible && !query.Has("use_path_style") {
		query.Set("use_path_style", "true")
	}
	var opener s3blob.URLOpener
	configured, err := opener.OpenBucketURL(ctx, &url.URL{Scheme: u.Scheme, Host: u.Host, RawQuery: query.Encode()})
	if err != nil {
		return nil, nil, fmt.Errorf("correct checkpoints.url: %w", err)
	}
	defer configured.Close()
	b := s3Bucket{name: u.Host}
	if !configured.As(&b.client) {
		return nil, nil, errors.New("the store gives no S3 client")
	}
	if b.client.Options().Region == "" && !compatible {
		return nil, nil, errors.New("the checkpoint store has no region: add ?region=REGION to checkpoints.url, or set AWS_REGION")
	}
	b.client = s3.New(b.client.Options(), func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.DisableLogOutputChecksumValidationSkipped = true
		if compatible {
			o.APIOptions = append(o.APIOptions, leaveEncodingUnsigned)
		}
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = stallClient{client.WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = idleConnections })}
		}
	})
	b.bucket, err = s3blob.OpenBucket(ctx, b.client, b.name, &opener.Options)
	if err != nil {
		return nil, nil, fmt.Errorf("correct checkpoints.url: %w", err)
	}
	if path := strings.Trim(u.Path, "/"); path != "" {
		b.prefix = path + "/"
		b.bucket = blob.PrefixedBucket(b.bucket, b.prefix)
	}
	return b.bucket, b, nil
}

func (s3Bucket) isRemote() bool { return true }

func (s3Bucket) writerBytes() int64 { return partBytes }

func (b s3Bucket) size(ctx context.Context, key string) (int64, error) {
	attributes, err := b.bucket.Attributes(ctx, key)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return 0, ErrMissing
	}
	if err != nil {
		return 0, err
	}
	return attributes.Size, nil
}

func (b s3Bucket) remove(ctx context.Context, key string) error {
	unfinished, err := b.client.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: &b.name, Prefix: new(b.prefix + key)})
	if err != nil {
		return err
	}
	for _, upload := range unfinished.Uploads {
		_, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: upload.Key, UploadId: upload.UploadId})
		if err != nil && !hasCode(err, "NoSuchUpload") {
			return err
		}
	}
	if err := b.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// isPastEnd reports whether S3 refused a read that began beyond its object.
func isPastEnd(err error) bool { return hasCode(err, "InvalidRange") }

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && refusal.ErrorCode() == code
}
