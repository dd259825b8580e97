package api

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/turnstead/turnstead/internal/failure"
)

// updateRules says what an update may do with each field. It passes over those that neither list has, which are output only.
type updateRules struct {
	// editable fields are replaced as a whole.
	editable []string
	// fixed fields may be sent back as they are.
	fixed []string
}

// apply copies the fields that the mask names, or without a mask those that are set.
func (rules updateRules) apply(current, update proto.Message, mask *fieldmaskpb.FieldMask) error {
	from, to := update.ProtoReflect(), current.ProtoReflect()
	fields := to.Descriptor().Fields()
	var masked []string
	for _, path := range mask.GetPaths() {
		// REST derives the mask from the body, down to the keys inside metadata.
		name, _, _ := strings.Cut(path, ".")
		if fields.ByName(protoreflect.Name(name)) == nil {
			return failure.Invalid("update_mask", "names %.40q, which is no field: name only %s", path, strings.Join(rules.editable, ", "))
		}
		masked = append(masked, name)
	}
	for _, name := range rules.fixed {
		field := fields.ByName(protoreflect.Name(name))
		if slices.Contains(masked, name) && !from.Get(field).Equal(to.Get(field)) {
			return failure.Invalid("update_mask", "names %q, which cannot be changed: name only %s", name, strings.Join(rules.editable, ", "))
		}
	}
	for _, name := range rules.editable {
		field := fields.ByName(protoreflect.Name(name))
		named := slices.Contains(masked, name)
		if from.Has(field) && (named || len(masked) == 0) {
			to.Set(field, from.Get(field))
		} else if named {
			to.Clear(field)
		}
	}
	return nil
}
