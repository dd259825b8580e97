{{- range $service, $settings := include "turnstead.services" . | fromJson }}
{{- $context := merge (dict "service" $service) $ }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "turnstead.metadata" $context | nindent 2 }}
  {{- with and (eq $service "gateway") (include "turnstead.gatewayAnnotations" $ | fromJson) }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector: {{- include "turnstead.selector" $context | nindent 4 }}
  {{- if eq $service "gateway" }}
  type: {{ $.Values.gateway.service.type }}
  {{- else }}
  # The name gives every replica's address, and clients spread their calls over them.
  clusterIP: None
  {{- end }}
  ports:
    {{- if eq $service "gateway" }}
    - {name: http, port: 7777, targetPort: http}
    {{- end }}
    - {name: grpc, port: {{ .port }}, targetPort: grpc}
{{- end }}
