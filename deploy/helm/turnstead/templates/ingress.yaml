{{- with .Values.gateway.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "turnstead.metadata" (merge (dict "service" "gateway") $) | nindent 2 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- $hosts := list (dict "name" (required "gateway.ingress.host is missing: write the gateway's public name" .host) "tlsSecret" .tlsSecret) }}
  {{- with include "turnstead.previewHost" $ }}
  {{- $hosts = append $hosts (dict "name" (printf "*.%s" .) "tlsSecret" $.Values.gateway.ingress.previews.tlsSecret) }}
  {{- end }}
  {{- if or .tlsSecret (last $hosts).tlsSecret }}
  tls:
    {{- range $hosts }}
    {{- if .tlsSecret }}
    - hosts: [{{ quote .name }}]
      secretName: {{ quote .tlsSecret }}
    {{- end }}
    {{- end }}
  {{- end }}
  rules:
    {{- range $hosts }}
    - host: {{ quote .name }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "turnstead.name" $ }}-gateway
                port: {name: http}
    {{- end }}
{{- end }}
{{- end }}
{{- if include "turnstead.needsBackendConfig" . }}
---
# Without this, GKE's load balancer cuts every stream after 30 seconds.
apiVersion: cloud.google.com/v1
kind: BackendConfig
metadata:
  {{- include "turnstead.metadata" (merge (dict "service" "gateway") .) | nindent 2 }}
spec:
  timeoutSec: 86400
  healthCheck:
    type: {{ empty .Values.gateway.tls.existingSecret | ternary "HTTP" "HTTPS" }}
    requestPath: /health
{{- end }}
