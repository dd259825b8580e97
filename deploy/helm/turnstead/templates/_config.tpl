{{/* The config file as JSON: the operator's, with what the chart knows added. */}}
{{- define "turnstead.config" -}}
{{- $config := deepCopy .Values.config -}}

{{- $sandboxes := values ($config.sandboxes | default dict) -}}
{{- $hasDefault := hasKey ($config.sandboxes | default dict) "default" -}}
{{- range $component := concat ($config.agents | default list) ($config.teams | default list) ($config.workflows | default list) -}}
  {{- $inherits := include "turnstead.namesOtherAgents" $component -}}
  {{- if not (or $component.sandbox $component.sandbox_profile $inherits $hasDefault) }}{{ $_ := set $component "sandbox" dict }}{{ end -}}
  {{- $sandboxes = append $sandboxes $component.sandbox -}}
{{- end -}}
{{- if not $sandboxes }}{{ fail "config defines no agent: add one, such as `agents: [{id: coder, harness: claude}]`" }}{{ end -}}
{{- $usesPods := false -}}
{{- range $sandbox := $sandboxes -}}
  {{- if kindIs "map" $sandbox -}}
    {{- $provider := $sandbox.provider | default $.Values.sandbox.provider | lower -}}
    {{- if not (has $provider (list "kubernetes" "agentcore")) -}}
      {{- fail (printf "a sandbox of the config has `provider: %s`, which a cluster cannot offer: write kubernetes or agentcore, or remove the key" $provider) -}}
    {{- end -}}
    {{- $defaults := get $.Values.sandbox.defaults $provider | default dict | deepCopy -}}
    {{- range $key, $value := mergeOverwrite $defaults $sandbox (dict "provider" $provider) }}{{ $_ := set $sandbox $key $value }}{{ end -}}
    {{- $usesPods = or $usesPods (eq $provider "kubernetes") -}}
  {{- end -}}
{{- end -}}

{{- $services := dict "tls" (dict "ca_file" "/etc/turnstead/inner-tls/ca.crt" "cert_file" "/etc/turnstead/inner-tls/tls.crt" "key_file" "/etc/turnstead/inner-tls/tls.key") -}}
{{- range $name, $settings := include "turnstead.services" . | fromJson -}}
  {{- $_ := set $services $name (printf "%s-%s.%s.svc:%v" (include "turnstead.name" $) $name $.Release.Namespace $settings.port) -}}
{{- end -}}
{{- $ours := dict "services" $services "database_url_env" "TURNSTEAD_DATABASE_URL" "telemetry" (dict "listen" ":9464") -}}
{{- $_ := set $ours "checkpoints" (dict "url" (required "store.url is missing: write s3://bucket/prefix?region=REGION" .Values.store.url)) -}}
{{- if not $config.auth }}{{ $_ := set $ours "auth" (dict "security_key_env" "TURNSTEAD_KEY") }}{{ end -}}
{{- if .Values.gateway.tls.existingSecret -}}
  {{- $_ := set $ours "gateway" (dict "tls" (dict "cert_file" "/etc/turnstead/gateway-tls/tls.crt" "key_file" "/etc/turnstead/gateway-tls/tls.key")) -}}
{{- end -}}
{{- if and (include "turnstead.previewHost" .) (not (dig "previews" "domain" "" $config)) -}}
  {{- $_ := set $ours "previews" (dict "domain" (include "turnstead.previewHost" .)) -}}
{{- end -}}
{{- if $usesPods -}}
  {{- $_ := set $ours "kubernetes" (dict "namespace" (include "turnstead.sandboxNamespace" .)) -}}
{{- else -}}
  {{- $_ := unset $config "kubernetes" -}}
{{- end -}}
{{- mergeOverwrite $config $ours | toJson -}}
{{- end -}}

{{/* Is empty unless a team or a workflow uses an agent that it does not define, whose sandbox it then takes. */}}
{{- define "turnstead.namesOtherAgents" -}}
{{- $named := concat (list .leader) (toStrings .members) -}}
{{- range regexFindAll `"agent":"[^"]*` (toJson .steps) -1 }}{{ $named = append $named (trimPrefix `"agent":"` .) }}{{ end -}}
{{- range .agents }}{{ $named = without $named .id }}{{ end -}}
{{- compact $named | join " " -}}
{{- end -}}

{{/* The domain below which the Ingress serves previews, if it does. The values of an earlier release have no such key. */}}
{{- define "turnstead.previewHost" -}}
{{- if .Values.gateway.ingress.enabled }}{{ dig "previews" "host" "" .Values.gateway.ingress | trim | lower | trimPrefix "*." }}{{ end -}}
{{- end -}}
