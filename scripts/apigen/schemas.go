package main

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type object = map[string]any

// wellKnown has the messages whose JSON is not that of their fields.
var wellKnown = map[protoreflect.FullName]object{
	"google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
	"google.protobuf.Duration":  {"type": "string", "pattern": `^-?[0-9]+(\.[0-9]+)?s$`},
	"google.protobuf.FieldMask": {"type": "string"},
	"google.protobuf.Struct":    {"type": "object", "additionalProperties": true},
	"google.protobuf.Empty":     {"type": "object"},
}

var scalars = map[protoreflect.Kind]object{
	protoreflect.BoolKind:   {"type": "boolean"},
	protoreflect.StringKind: {"type": "string"},
	protoreflect.BytesKind:  {"type": "string", "contentEncoding": "base64"},
	protoreflect.DoubleKind: {"type": "number"},
	protoreflect.Int32Kind:  {"type": "integer", "format": "int32"},
	protoreflect.Uint32Kind: {"type": "integer", "minimum": 0},
	protoreflect.Int64Kind:  {"type": "string", "format": "int64"},
}

// schemas gathers those that the routes refer to, by their names.
type schemas object

func reference(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func describe(schema object, comments protogen.Comments) object {
	if text := strings.Join(strings.Fields(string(comments)), " "); text != "" {
		schema["description"] = text
	}
	return schema
}

func (s schemas) ofMessage(message *protogen.Message) object {
	if known := wellKnown[message.Desc.FullName()]; known != nil {
		return maps.Clone(known)
	}
	name := message.GoIdent.GoName
	if s[name] == nil {
		// A message may hold itself.
		s[name] = object{}
		s[name] = s.ofFields(message, nil)
	}
	return reference(name)
}

func (s schemas) ofFields(message *protogen.Message, except []string) object {
	properties := object{}
	for _, field := range message.Fields {
		if name := string(field.Desc.Name()); !slices.Contains(except, name) {
			properties[name] = describe(s.ofField(field), field.Comments.Leading)
		}
	}
	return describe(object{"type": "object", "properties": properties}, message.Comments.Leading)
}

func (s schemas) ofField(field *protogen.Field) object {
	switch {
	case field.Desc.IsMap():
		return object{"type": "object", "additionalProperties": s.ofValue(field.Message.Fields[1])}
	case field.Desc.IsList():
		return object{"type": "array", "items": s.ofValue(field)}
	}
	return s.ofValue(field)
}

func (s schemas) ofValue(field *protogen.Field) object {
	switch {
	case field.Message != nil:
		return s.ofMessage(field.Message)
	case field.Enum != nil:
		var values []string
		for _, value := range field.Enum.Values {
			values = append(values, string(value.Desc.Name()))
		}
		s[field.Enum.GoIdent.GoName] = describe(object{"type": "string", "enum": values}, field.Enum.Comments.Leading)
		return reference(field.Enum.GoIdent.GoName)
	case scalars[field.Desc.Kind()] == nil:
		panic("there is no schema for the type of " + field.Desc.FullName() + ": add it to `scalars`")
	}
	return maps.Clone(scalars[field.Desc.Kind()])
}
