{{/* The prefix of every name, short enough for a service's name to follow. */}}
{{- define "turnstead.name" -}}
{{- contains "turnstead" .Release.Name | ternary .Release.Name (printf "%s-turnstead" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "turnstead.selector" -}}
app.kubernetes.io/name: turnstead
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- with .service }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "turnstead.labels" -}}
{{ include "turnstead.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes the chart's context with `service` or `suffix`, and with `namespace` if that is not the release's. */}}
{{- define "turnstead.metadata" -}}
name: {{ include "turnstead.name" . }}-{{ .suffix | default .service }}
namespace: {{ .namespace | default .Release.Namespace | quote }}
labels:
  {{- include "turnstead.labels" . | nindent 2 }}
{{- end -}}

{{/* Maps each service to its settings, with its gRPC port. */}}
{{- define "turnstead.services" -}}
{{- $all := dict -}}
{{- range $name, $port := dict "gateway" 7778 "queue" 7779 "coordinator" 7780 "sandboxd" 7781 "checkpointd" 7782 -}}
  {{- $own := get $.Values.services $name | default dict -}}
  {{- $settings := mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own) (dict "port" $port) -}}
  {{- range $list := list "env" "envFrom" "volumes" "volumeMounts" -}}
    {{- $_ := set $settings $list (concat (get $.Values.defaults $list | default list) (get $own $list | default list)) -}}
  {{- end -}}
  {{- $_ := set $all $name $settings -}}
{{- end -}}
{{- toJson $all -}}
{{- end -}}

{{- define "turnstead.sandboxNamespace" -}}
{{- $name := .Values.sandbox.namespace.name | default (printf "%s-sandboxes" (.Release.Namespace | trunc 53)) -}}
{{- if eq $name .Release.Namespace -}}
  {{- fail "sandbox.namespace.name is the release's own namespace, whose Secrets sandboxd could then mount and whose traffic would be cut off: name another" -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{/* Is empty unless a sandbox of the config is a pod. */}}
{{- define "turnstead.usesPods" -}}
{{- if hasKey (include "turnstead.config" . | fromJson) "kubernetes" }}true{{ end -}}
{{- end -}}

{{- define "turnstead.authSecret" -}}
{{- .Values.auth.existingSecret | default (printf "%s-auth" (include "turnstead.name" .)) -}}
{{- end -}}

{{/*
The rules of `network: isolated`. NodeLocal DNSCache can answer for the Service kube-dns on the
node itself, where a rule for the DNS pods does not apply, so such a rule also gets that address.
A refused lookup fails the install, so only one who may create a namespace makes it.
*/}}
{{- define "turnstead.isolatedEgress" -}}
{{- $address := .Values.sandbox.networkPolicy.dnsAddress | default "" | trim | splitList "/" | first -}}
{{- if and (not $address) .Values.sandbox.namespace.create -}}
  {{- $address = lookup "v1" "Service" "kube-system" "kube-dns" | dig "spec" "clusterIP" "" | replace "None" "" -}}
{{- end -}}
{{- $rules := deepCopy .Values.sandbox.networkPolicy.isolatedEgress -}}
{{- range $rule := $rules -}}
  {{- if and $address (contains `"kube-dns"` (toJson $rule.to)) -}}
    {{- $cidr := printf "%s/%s" $address (contains ":" $address | ternary "128" "32") -}}
    {{- $_ := set $rule "to" (append $rule.to (dict "ipBlock" (dict "cidr" $cidr))) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}

{{/* Is empty unless the chart makes an Ingress on GKE, and the operator has named no BackendConfig of their own. */}}
{{- define "turnstead.needsBackendConfig" -}}
{{- $annotations := .Values.gateway.service.annotations | default dict -}}
{{- $hasOwn := or (hasKey $annotations "cloud.google.com/backend-config") (hasKey $annotations "beta.cloud.google.com/backend-config") -}}
{{- if and .Values.gateway.ingress.enabled (.Capabilities.APIVersions.Has "cloud.google.com/v1/BackendConfig") (not $hasOwn) }}true{{ end -}}
{{- end -}}

{{- define "turnstead.gatewayAnnotations" -}}
{{- $ours := dict -}}
{{- if include "turnstead.needsBackendConfig" . -}}
  {{- $_ := set $ours "cloud.google.com/backend-config" (dict "ports" (dict "http" (printf "%s-gateway" (include "turnstead.name" .))) | toJson) -}}
  {{- if .Values.gateway.tls.existingSecret }}{{ $_ := set $ours "cloud.google.com/app-protocols" `{"http":"HTTPS"}` }}{{ end -}}
{{- end -}}
{{- mergeOverwrite $ours (.Values.gateway.service.annotations | default dict) | toJson -}}
{{- end -}}
