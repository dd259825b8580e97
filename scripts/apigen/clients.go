package main

import (
	"fmt"
	"path"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

// publicFiles returns those of the public API.
func publicFiles(plugin *protogen.Plugin) (files []*protogen.File) {
	for _, file := range plugin.Files {
		if file.Desc.Package() == "turnstead.v1" {
			files = append(files, file)
		}
	}
	return files
}

func writeTypeScriptRoutes(out *protogen.GeneratedFile, routes []route) {
	out.P("// ", notice)
	out.P()
	out.P("/** The REST form of each method: its verb, its path, and the field that is its body, or `*` for all. */")
	out.P("export const routes: Record<string, readonly [verb: string, path: string, body: string]> = {")
	for _, r := range routes {
		out.P(fmt.Sprintf("  %s: [%q, %q, %q],", r.method.GoName, r.verb, r.path, r.Body))
	}
	out.P("};")
}

func writeTypeScriptIndex(out *protogen.GeneratedFile, files []*protogen.File) {
	out.P("// ", notice)
	out.P()
	for _, file := range files {
		out.P(`export * from "./`, strings.TrimSuffix(file.Desc.Path(), ".proto"), `_pb.js";`)
	}
}

func writePythonMethods(out *protogen.GeneratedFile, routes []route) {
	class := func(message *protogen.Message) string {
		if message.Desc.FullName() == "google.protobuf.Empty" {
			return "Empty"
		}
		return "api." + message.GoIdent.GoName
	}
	out.P("# ", notice)
	out.P(`"""Each method of the API, for a client's `, "`call`, `pages`, `stream`, `download` and `upload`", `."""`)
	out.P()
	out.P("from google.protobuf.empty_pb2 import Empty")
	out.P()
	out.P("from turnstead import api")
	out.P("from turnstead._wire import Method")
	out.P()
	for _, r := range routes {
		out.P(fmt.Sprintf("%s = Method(%s, %s, %q, %q, %q)", r.method.GoName, class(r.method.Input), class(r.method.Output), r.verb, r.path, r.Body))
	}
}

func writePythonIndex(out *protogen.GeneratedFile, files []*protogen.File) {
	out.P("# ", notice)
	out.P(`"""Every message and enum of the API."""`)
	out.P()
	for _, file := range files {
		// A type checker takes a name for exported if it is imported as itself.
		export := func(name string) {
			out.P("from turnstead.v1.", strings.TrimSuffix(path.Base(file.Desc.Path()), ".proto"), "_pb2 import ", name, " as ", name)
		}
		for _, message := range file.Messages {
			export(message.GoIdent.GoName)
		}
		for _, enum := range file.Enums {
			export(enum.GoIdent.GoName)
		}
	}
}
