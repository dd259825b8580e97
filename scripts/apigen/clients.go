package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

func writeTypeScript(out *protogen.GeneratedFile, routes []route) {
	out.P("// ", notice)
	out.P()
	out.P("/** The REST form of each method: its verb, its path, and the field that is its body, or `*` for all. */")
	out.P("export const routes: Record<string, readonly [verb: string, path: string, body: string]> = {")
	for _, r := range routes {
		out.P(fmt.Sprintf("  %s: [%q, %q, %q],", r.method.GoName, r.verb, r.path, r.Body))
	}
	out.P("};")
}

func writePython(out *protogen.GeneratedFile, routes []route) {
	imports := map[string]bool{}
	class := func(message *protogen.Message) string {
		dir, file := path.Split(strings.TrimSuffix(message.Desc.ParentFile().Path(), ".proto"))
		imports[fmt.Sprintf("from %s import %s_pb2", strings.ReplaceAll(path.Clean(dir), "/", "."), file)] = true
		return file + "_pb2." + message.GoIdent.GoName
	}
	var lines []string
	for _, r := range routes {
		if r.Query == nil {
			lines = append(lines, fmt.Sprintf("%s = Method(%s, %s, %q, %q, %q)", r.method.GoName, class(r.method.Input), class(r.method.Output), r.verb, r.path, r.Body))
		}
	}
	out.P("# ", notice)
	out.P(`"""Each method of the API that takes and gives JSON, for a client's `, "`call`, `stream` and `pages`", `."""`)
	out.P()
	for _, line := range slices.Concat(slices.Sorted(maps.Keys(imports)), []string{"from turnstead._wire import Method", ""}, lines) {
		out.P(line)
	}
}
