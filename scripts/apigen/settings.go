package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// settingsNames has the messages of the config that a client can publish, under their names in the clients.
var settingsNames = map[protoreflect.FullName]string{
	"turnstead.config.v1.AgentSpec": "AgentSettings",
	"turnstead.config.v1.Team":      "TeamSettings",
	"turnstead.config.v1.Workflow":  "WorkflowSettings",
}

// derivedSettings are filled in by the server. They are `Derived` in internal/component/dialect.go.
var derivedSettings = []protoreflect.FullName{
	"turnstead.config.v1.AgentSpec.members", "turnstead.config.v1.AgentSpec.git_access", "turnstead.config.v1.Factory.template",
}

// language has the spelling of types. Each %s stands for another type.
type language struct{ text, boolean, integer, number, object, list, mapping, either string }

var (
	typeScript = language{"string", "boolean", "number", "number", "object", "Array<%s>", "Record<string, %s>", "%s | %s"}
	python     = language{"str", "bool", "int", "float", "dict[str, Any]", "list[%s]", "dict[str, %s]", "%s | %s"}
)

// settingsMessages returns those that can be published, and all that they hold.
func settingsMessages(plugin *protogen.Plugin) (found []*protogen.Message) {
	var add func(*protogen.Message)
	add = func(message *protogen.Message) {
		if slices.Contains(found, message) {
			return
		}
		if !message.Desc.IsMapEntry() {
			found = append(found, message)
		}
		for _, field := range writableFields(message) {
			if field.Message != nil {
				add(field.Message)
			}
		}
	}
	for _, file := range plugin.Files {
		for _, message := range file.Messages {
			if settingsNames[message.Desc.FullName()] != "" {
				add(message)
			}
		}
	}
	return found
}

func writableFields(message *protogen.Message) []*protogen.Field {
	return slices.DeleteFunc(slices.Clone(message.Fields), func(field *protogen.Field) bool { return slices.Contains(derivedSettings, field.Desc.FullName()) })
}

func settingsName(message *protogen.Message) string {
	if name := settingsNames[message.Desc.FullName()]; name != "" {
		return name
	}
	return strings.TrimSuffix(message.GoIdent.GoName, "Settings") + "Settings"
}

// typeOf follows the config file, in which a time or a size may have a unit, and a schema may be a mapping.
func (l language) typeOf(field *protogen.Field) string {
	name := string(field.Desc.Name())
	value := l.text
	switch kind := field.Desc.Kind(); {
	case field.Desc.IsMap():
		return fmt.Sprintf(l.mapping, l.typeOf(field.Message.Fields[1]))
	case field.Message != nil:
		value = settingsName(field.Message)
	case strings.HasSuffix(name, "_seconds") || strings.HasSuffix(name, "_bytes"):
		value = fmt.Sprintf(l.either, l.number, l.text)
	case strings.HasSuffix(name, "_schema"):
		value = fmt.Sprintf(l.either, l.object, l.text)
	case kind == protoreflect.BoolKind:
		value = l.boolean
	case kind == protoreflect.DoubleKind:
		value = l.number
	case kind != protoreflect.StringKind:
		value = l.integer
	}
	if field.Desc.IsList() {
		return fmt.Sprintf(l.list, value)
	}
	return value
}

func oneLine(comments protogen.Comments) string {
	return strings.Join(strings.Fields(string(comments)), " ")
}

func writeTypeScriptSettings(out *protogen.GeneratedFile, messages []*protogen.Message) {
	out.P("// ", notice)
	for _, message := range messages {
		out.P()
		out.P("export interface ", settingsName(message), " {")
		for _, field := range writableFields(message) {
			if comment := oneLine(field.Comments.Leading); comment != "" {
				out.P("  /** ", strings.ReplaceAll(comment, "*/", `*\/`), " */")
			}
			out.P("  ", field.Desc.Name(), "?: ", typeScript.typeOf(field), ";")
		}
		out.P("}")
	}
}

// writePythonSettings uses the form of TypedDict that takes any key, since a step has `if`.
func writePythonSettings(out *protogen.GeneratedFile, messages []*protogen.Message) {
	out.P("# ", notice)
	out.P(`"""The settings of agents, teams and workflows, with the keys of the config file."""`)
	out.P()
	out.P("from typing import Any, TypedDict")
	for _, message := range messages {
		out.P()
		out.P(fmt.Sprintf("%s = TypedDict(%[1]q, {", settingsName(message)))
		for _, field := range writableFields(message) {
			out.P(fmt.Sprintf("    %q: %q,", field.Desc.Name(), python.typeOf(field)))
		}
		out.P("}, total=False)")
	}
}
