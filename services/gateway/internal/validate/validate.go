// Package validate holds the checks that more than one kind of request must pass.
package validate

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component"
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

// Fields applies one rule to every id, name, time and JSON value in a request, so that no method can forget it.
func Fields(request proto.Message) error {
	for field, value := range request.ProtoReflect().Range {
		if err := checkField(field, value); err != nil {
			return err
		}
	}
	return nil
}

func checkField(field protoreflect.FieldDescriptor, value protoreflect.Value) error {
	if field.Kind() == protoreflect.StringKind {
		return checkStringField(field, value)
	}
	if field.Message() == nil || field.IsList() || field.IsMap() {
		return nil
	}
	message := value.Message().Interface()
	if field.Message().ParentFile().Package() == field.ParentFile().Package() {
		return Fields(message)
	}
	name := string(field.Name())
	switch known := message.(type) {
	case *timestamppb.Timestamp:
		if !known.IsValid() {
			return failure.Invalid(name, "must lie between the years 1 and 9999")
		}
	case *structpb.Struct:
		if !isJSON(structpb.NewStructValue(known), maxJSONDepth) {
			return failure.Invalid(name, "must be plain JSON: use finite numbers, and at most %d levels", maxJSONDepth)
		}
	}
	return nil
}

func checkStringField(field protoreflect.FieldDescriptor, value protoreflect.Value) error {
	name := string(field.Name())
	limit := textLimits[field.Name()]
	if name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") {
		limit = maxIDCharacters
	}
	if limit == 0 {
		return nil
	}
	if !field.IsList() {
		return checkText(name, value.String(), limit)
	}
	for i := range value.List().Len() {
		if err := checkText(name, value.List().Get(i).String(), limit); err != nil {
			return err
		}
	}
	return nil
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

// Owner checks the ids of a session that may be created, which may have come from a token.
func Owner(sessionID, userID string) error {
	if sessionID == "." || sessionID == ".." || sessionID == "/" {
		return failure.Invalid("session_id", "cannot be %q, which no URL can name: choose another", sessionID)
	}
	if err := checkText("session_id", sessionID, maxIDCharacters); err != nil {
		return err
	}
	return checkText("user_id", userID, maxIDCharacters)
}

// Size fails with too_large if size is over the limit, and names the setting that raises it.
func Size(field string, size int, limit int64, setting string) error {
	if int64(size) <= limit {
		return nil
	}
	tooLarge := failure.New(failure.TooLarge, "%s is %s, over the limit of %s: send less, or raise %s",
		field, config.FormatBytes(int64(size)), config.FormatBytes(limit), setting)
	tooLarge.Field = field
	return tooLarge
}

// Metadata checks the size of a JSON object that a caller wants stored.
func Metadata(cfg *configv1.Config, field string, data *structpb.Struct) error {
	return Size(field, proto.Size(data), cfg.GetGateway().GetMaxMetadataBytes(), "gateway.max_metadata_bytes")
}

// ComponentType checks a type of component, which may be empty, and rewrites it in lower case without spaces.
func ComponentType(componentType *string) error {
	*componentType = strings.ToLower(strings.TrimSpace(*componentType))
	if *componentType != "" && !slices.Contains(component.Types, *componentType) {
		return failure.Invalid("component_type", "cannot be %.40q: write agent, team or workflow", *componentType)
	}
	return nil
}
