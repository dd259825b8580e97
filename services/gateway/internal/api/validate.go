package api

import (
	"context"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	maxIDCharacters = 256
	maxJSONDepth    = 64
)

// textLimits bounds, in characters, the fields that reach SQL as text, besides those named *id and *ids.
var textLimits = map[protoreflect.Name]int{"idempotency_key": 512, "name": 1024, "label": 256, "name_contains": 1024}

// MaxRequestBytes bounds a request of any protocol. It leaves room for the escapes of JSON and forms.
func MaxRequestBytes(cfg *configv1.Config) int64 {
	limits := cfg.GetGateway()
	return 6*limits.GetMaxMessageBytes() + 18*limits.GetMaxMetadataBytes() + 3*limits.GetMaxAttachmentBytes() + 6*(config.MaxArgumentBytes+maxConfigBytes)
}

func checkIdentifiers(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := checkFields(req.(proto.Message).ProtoReflect()); err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

// CheckBeforeSending is for the HTTP routes' connection: the server could not
// even decode JSON that is nested very deeply, and so could not explain it.
func CheckBeforeSending(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if err := checkFields(req.(proto.Message).ProtoReflect()); err != nil {
		return err
	}
	return invoke(ctx, method, req, reply, conn, options...)
}

func checkStreamedIdentifiers(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(server, checkedStream{stream})
}

type checkedStream struct{ grpc.ServerStream }

func (s checkedStream) RecvMsg(req any) error {
	if err := s.ServerStream.RecvMsg(req); err != nil {
		return err
	}
	return checkFields(req.(proto.Message).ProtoReflect())
}

// checkFields applies one rule to every id and name in a request, so that no method can forget it.
func checkFields(m protoreflect.Message) (err error) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		name := string(field.Name())
		limit, limited := textLimits[field.Name()]
		if name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") {
			limit, limited = maxIDCharacters, true
		}
		switch {
		case field.Kind() == protoreflect.StringKind && limited && field.IsList():
			for i := 0; i < value.List().Len() && err == nil; i++ {
				err = checkText(name, value.List().Get(i).String(), limit)
			}
		case field.Kind() == protoreflect.StringKind && limited:
			err = checkText(name, value.String(), limit)
		case field.Message() == nil || field.IsList() || field.IsMap():
		case field.Message().ParentFile().Package() == m.Descriptor().ParentFile().Package():
			err = checkFields(value.Message())
		default:
			switch known := value.Message().Interface().(type) {
			case *timestamppb.Timestamp:
				if !known.IsValid() {
					err = failure.Invalid(name, "must lie between the years 1 and 9999")
				}
			case *structpb.Struct:
				if !isJSON(structpb.NewStructValue(known), maxJSONDepth) {
					err = failure.Invalid(name, "must be plain JSON: use finite numbers, and at most %d levels", maxJSONDepth)
				}
			}
		}
		return err == nil
	})
	return err
}

// isJSON keeps out what gRPC can carry and JSON cannot, which would break every list that held it.
func isJSON(value *structpb.Value, depth int) bool {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NumberValue:
		return !math.IsNaN(kind.NumberValue) && !math.IsInf(kind.NumberValue, 0)
	case *structpb.Value_StructValue:
		for _, field := range kind.StructValue.GetFields() {
			if depth == 0 || !isJSON(field, depth-1) {
				return false
			}
		}
	case *structpb.Value_ListValue:
		for _, item := range kind.ListValue.GetValues() {
			if depth == 0 || !isJSON(item, depth-1) {
				return false
			}
		}
	}
	return value.GetKind() != nil
}

func checkText(field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return failure.Invalid(field, "is too long: use at most %d characters", limit)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return failure.Invalid(field, "holds a control character, such as a line break: remove it")
	}
	return nil
}

// checkOwner checks the ids of a session that may be created, which may have come from a token.
func checkOwner(sessionID, userID string) error {
	if sessionID == "." || sessionID == ".." || sessionID == "/" {
		return failure.Invalid("session_id", "cannot be %q, which no URL can name: choose another", sessionID)
	}
	if err := checkText("session_id", sessionID, maxIDCharacters); err != nil {
		return err
	}
	return checkText("user_id", userID, maxIDCharacters)
}

func checkSize(field string, size int, limit int64, setting string) error {
	if int64(size) <= limit {
		return nil
	}
	tooLarge := failure.New(failure.TooLarge, "%s is %s, over the limit of %s: send less, or raise %s",
		field, config.FormatBytes(int64(size)), config.FormatBytes(limit), setting)
	tooLarge.Field = field
	return tooLarge
}

func (b *Backend) checkMetadata(field string, data *structpb.Struct) error {
	return checkSize(field, proto.Size(data), b.Config.GetGateway().GetMaxMetadataBytes(), "gateway.max_metadata_bytes")
}
