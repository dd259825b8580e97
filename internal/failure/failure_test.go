package failure_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
)

func TestErrorsSurviveAStatus(t *testing.T) {
	full := failure.New(failure.QueueFull, "full")
	full.RetryAfter = time.Second
	for sent, code := range map[*failure.Error]codes.Code{
		full: codes.ResourceExhausted,
		failure.Invalid("metadata.100%", "is %d long", 3):    codes.InvalidArgument,
		failure.New(failure.ModelError, "said %s", "\xff"):   codes.Internal,
		failure.New("from_a_later_release", "something new"): codes.Unknown,
	} {
		wire := status.Convert(sent).Proto()
		if _, err := proto.Marshal(wire); err != nil {
			t.Errorf("%v cannot be sent: %v", sent, err)
		}
		got, ok := failure.From(fmt.Errorf("call: %w", status.ErrorProto(wire)))
		if !ok || *got != *sent || status.Code(sent) != code {
			t.Errorf("%#v arrived as %#v with code %v", sent, got, status.Code(sent))
		}
	}
	if got := failure.Invalid("100%", "is %d long", 3).Message; got != "100% is 3 long" {
		t.Errorf("a field's name was read as a format: %q", got)
	}
}

func TestOtherErrorsAreNotFinal(t *testing.T) {
	for _, err := range []error{nil, errors.New("broken pipe"), status.Error(codes.NotFound, "from a proxy")} {
		if e, ok := failure.From(err); ok {
			t.Errorf("%v gave %#v", err, e)
		}
	}
}
