package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/aws/smithy-go"
	"gocloud.dev/gcerrors"
)

var (
	// ErrFull means that the store has no room for a pack.
	ErrFull = errors.New("it is full")
	// ErrReadOnly means that the store refuses to be written to.
	ErrReadOnly = errors.New("it may not be written to")
)

// concealedError is a failure of the medium. Its cause names paths, buckets and hosts,
// which are not for users to see, so only Detail tells it.
type concealedError struct {
	shown, cause error
}

func (e *concealedError) Error() string { return e.shown.Error() }
func (e *concealedError) Unwrap() error { return e.shown }

// IsConcealed reports whether Detail has more to say than the error itself.
func IsConcealed(err error) bool {
	_, concealed := errors.AsType[*concealedError](err)
	return concealed
}

// Detail returns an error's text for the log, with what the store has concealed.
func Detail(err error) string {
	if concealed, ok := errors.AsType[*concealedError](err); ok {
		return fmt.Sprintf("%v: %v", err, concealed.cause)
	}
	return err.Error()
}

// conceal returns an error that says what kind of failure err is, and not where.
func conceal(err error) error {
	if err == nil || errors.Is(err, ErrMissing) {
		return err
	}
	errno, isErrno := errors.AsType[syscall.Errno](err)
	refusal, isRefusal := errors.AsType[smithy.APIError](err)
	shown := errors.New("the checkpoint store failed, and checkpointd's log has the cause")
	switch {
	case errors.Is(err, context.Canceled):
		shown = context.Canceled
	case isErrno:
		shown = fmt.Errorf("the checkpoint store failed: %w", errno)
	case isRefusal:
		shown = fmt.Errorf("the checkpoint store answered %.64q", refusal.ErrorCode())
	}
	return &concealedError{shown, err}
}

// concealWrite is conceal for a write, which a store may also refuse for good.
func concealWrite(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT),
		// These are MinIO's two, and Ceph's.
		hasCode(err, "XMinioStorageFull"), hasCode(err, "XMinioAdminBucketQuotaExceeded"), hasCode(err, "QuotaExceeded"):
		return &concealedError{ErrFull, err}
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission), gcerrors.Code(err) == gcerrors.PermissionDenied,
		hasCode(err, "AccessDenied"), hasCode(err, "Forbidden"):
		return &concealedError{ErrReadOnly, err}
	}
	return conceal(err)
}
