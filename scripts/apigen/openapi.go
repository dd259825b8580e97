package main

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// sentAsEvents has the streams that are also served as server-sent events.
var sentAsEvents = []string{"WatchRun", "WatchFeed"}

var statusSchema = object{
	"type":        "object",
	"description": "An error. Among its details, the ErrorInfo has a stable reason, and `retryable` in its metadata.",
	"properties": object{
		"code":    object{"type": "integer", "description": "gRPC's code."},
		"message": object{"type": "string"},
		"details": object{"type": "array", "items": object{
			"type": "object", "additionalProperties": true,
			"properties": object{
				"@type": object{"type": "string"}, "reason": object{"type": "string"},
				"metadata": object{"type": "object", "additionalProperties": object{"type": "string"}},
			},
		}},
	},
}

func writeOpenAPI(w io.Writer, routes []route) error {
	s := schemas{"Status": statusSchema}
	paths := map[string]object{}
	for _, r := range routes {
		path := placeholder.ReplaceAllStringFunc(r.path, parameterName)
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(r.verb)] = s.operation(r)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(object{
		"openapi":    "3.1.0",
		"info":       object{"title": "Turnstead", "version": "v1", "description": "Runs coding agents in durable, isolated sessions.", "license": object{"name": "Apache-2.0"}},
		"security":   []object{{"bearer": []string{}}},
		"paths":      paths,
		"components": object{"schemas": s, "securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}}},
	})
}

// parameterName makes session.id the same as session_id, since OpenAPI forbids two paths that differ only in a parameter's name.
func parameterName(field string) string { return strings.ReplaceAll(field, ".", "_") }

func (s schemas) operation(r route) object {
	operation := describe(object{
		"operationId": r.method.GoName,
		"tags":        []string{r.method.Parent.GoName},
		"parameters":  s.parameters(r),
		"responses": object{
			"200":     s.response(r),
			"default": object{"description": "An error.", "content": content("application/json", reference("Status"))},
		},
	}, r.method.Comments.Leading)
	body := object{}
	switch r.Body {
	case "":
		for _, mediaType := range r.Takes {
			body[mediaType] = object{"schema": bytesSchema}
		}
	case "*":
		body = content("application/json", s.ofFields(r.method.Input, r.pathFields()))
	default:
		body = content("application/json", s.ofField(findField(r.method.Input, r.Body)))
	}
	if len(body) > 0 {
		operation["requestBody"] = object{"content": body}
	}
	return operation
}

var bytesSchema = object{"type": "string", "format": "binary"}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}

func (s schemas) parameters(r route) []object {
	parameters := []object{}
	for _, name := range r.pathFields() {
		parameters = append(parameters, object{"name": parameterName(name), "in": "path", "required": true, "schema": s.ofField(findField(r.method.Input, name))})
	}
	for _, p := range r.queryFields() {
		parameter := describe(object{"name": p.name, "in": "query", "schema": s.ofField(p.field)}, p.field.Comments.Leading)
		if p.field.Desc.IsMap() {
			parameter["style"] = "deepObject"
			parameter["explode"] = true
		}
		parameters = append(parameters, parameter)
	}
	if r.method.Input.Desc.Fields().ByName("idempotency_key") != nil {
		parameters = append(parameters, object{"name": "Idempotency-Key", "in": "header", "schema": object{"type": "string"}})
	}
	return parameters
}

func (s schemas) response(r route) object {
	if r.Gives != "" {
		return object{"description": "The bytes. If their transfer fails midway, the connection is cut.", "content": content(r.Gives, bytesSchema)}
	}
	answer := s.ofMessage(r.method.Output)
	if !r.method.Desc.IsStreamingServer() {
		return object{"description": "The answer.", "content": content("application/json", answer)}
	}
	line := object{"type": "object", "properties": object{"result": answer, "error": reference("Status")}}
	const lines = "A stream, with one such object on each line. A line with an error is the last."
	if !slices.Contains(sentAsEvents, r.method.GoName) {
		return object{"description": lines, "content": content("application/json", line)}
	}
	return object{
		"description": lines + " As server-sent events, each event's data is the result alone, and Last-Event-ID resumes the stream.",
		"content":     object{"application/x-ndjson": object{"schema": line}, "text/event-stream": object{"schema": answer}},
	}
}
