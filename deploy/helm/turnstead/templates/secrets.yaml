{{- $name := include "turnstead.name" . }}
{{- if not .Values.innerTls.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "inner-tls") .) | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- /* Old and new pods must trust each other through an upgrade. The authority's key is not kept. */}}
  {{- with (lookup "v1" "Secret" .Release.Namespace (printf "%s-inner-tls" $name)).data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- $authority := genCA (printf "turnstead authority %s" (randAlphaNum 16)) 3650 }}
  {{- $certificate := genSignedCert "turnstead" nil nil 3650 $authority }}
  ca.crt: {{ $authority.Cert | b64enc }}
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
  {{- end }}
{{- end }}
{{- if not (or .Values.config.auth .Values.auth.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "auth") .) | nindent 2 }}
data:
  {{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-auth" $name)).data | default dict }}
  {{ .Values.auth.existingSecretKey | quote }}: {{ get $kept .Values.auth.existingSecretKey | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}
{{- if not (.Values.secrets).existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "secrets-key") .) | nindent 2 }}
  annotations:
    {{- /* The database outlives the release, and its secrets cannot be read without this. */}}
    helm.sh/resource-policy: keep
data:
  {{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-secrets-key" $name)).data | default dict }}
  key: {{ get $kept "key" | default (randBytes 32 | sha256sum | b64enc) | quote }}
{{- end }}
{{- if eq (empty .Values.database.url) (empty .Values.database.existingSecret) }}
{{- fail "set exactly one of database.existingSecret and database.url" }}
{{- end }}
{{- with .Values.database.url }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "database") $) | nindent 2 }}
data:
  {{ $.Values.database.existingSecretKey | quote }}: {{ b64enc . | quote }}
{{- end }}
{{- with .Values.models.keys }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "models") $) | nindent 2 }}
data:
  {{- range $variable, $key := . }}
  {{ quote $variable }}: {{ b64enc $key | quote }}
  {{- end }}
{{- end }}
