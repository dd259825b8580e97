package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/compiler/protogen"
)

// rule is an entry of routes.yaml or raw_routes.yaml.
type rule struct {
	Selector, Get, Post, Put, Patch, Delete, Body string
	// The rest is only for a raw route.
	Within, Gives string
	Query, Takes  []string
}

// route is the REST form of a method.
type route struct {
	rule
	method     *protogen.Method
	verb, path string
}

func readYAML(name string, into any) error {
	text, err := os.ReadFile("proto/turnstead/v1/" + name)
	if err != nil {
		return err
	}
	return yaml.Unmarshal(text, into)
}

// readRoutes returns one for each method of the public API, in the order of the protos.
func readRoutes(plugin *protogen.Plugin) (routes []route, _ error) {
	var service struct{ HTTP struct{ Rules []rule } }
	var raw []rule
	if err := cmp.Or(readYAML("routes.yaml", &service), readYAML("raw_routes.yaml", &raw)); err != nil {
		return nil, err
	}
	rules := slices.Concat(service.HTTP.Rules, raw)
	for _, file := range publicFiles(plugin) {
		for _, service := range file.Services {
			for _, method := range service.Methods {
				at := slices.IndexFunc(rules, func(r rule) bool { return r.Selector == string(method.Desc.FullName()) })
				if at < 0 {
					return nil, fmt.Errorf("%s has no route: add one to routes.yaml", method.Desc.FullName())
				}
				routes = append(routes, newRoute(rules[at], method))
			}
		}
	}
	return routes, nil
}

func newRoute(r rule, method *protogen.Method) route {
	made := route{rule: r, method: method}
	for verb, path := range map[string]string{"GET": r.Get, "POST": r.Post, "PUT": r.Put, "PATCH": r.Patch, "DELETE": r.Delete} {
		if path != "" {
			made.verb, made.path = verb, path
		}
	}
	return made
}

var placeholder = regexp.MustCompile(`\{([\w.]+)\}`)

// pathFields returns the fields that the path holds, such as session.id.
func (r route) pathFields() (names []string) {
	for _, match := range placeholder.FindAllStringSubmatch(r.path, -1) {
		names = append(names, match[1])
	}
	return names
}

// findField follows a name with dots.
func findField(message *protogen.Message, name string) *protogen.Field {
	first, rest, nested := strings.Cut(name, ".")
	field := message.Fields[slices.IndexFunc(message.Fields, func(f *protogen.Field) bool { return string(f.Desc.Name()) == first })]
	if nested {
		return findField(field.Message, rest)
	}
	return field
}

// parameter is a field under its name in a query.
type parameter struct {
	name  string
	field *protogen.Field
}

// queryFields returns all that are in neither the path nor the body.
func (r route) queryFields() (found []parameter) {
	for _, name := range r.Query {
		found = append(found, parameter{name, findField(r.method.Input, strings.TrimPrefix(r.Within+"."+name, "."))})
	}
	if r.Query != nil || r.Body == "*" {
		return found
	}
	var add func(prefix string, message *protogen.Message)
	add = func(prefix string, message *protogen.Message) {
		for _, field := range message.Fields {
			switch name := prefix + string(field.Desc.Name()); {
			case name == r.Body || slices.Contains(r.pathFields(), name):
			case field.Message != nil && !field.Desc.IsMap() && wellKnown[field.Message.Desc.FullName()] == nil:
				add(name+".", field.Message)
			default:
				found = append(found, parameter{name, field})
			}
		}
	}
	add("", r.method.Input)
	return found
}
