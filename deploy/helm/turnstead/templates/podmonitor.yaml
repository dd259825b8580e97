{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "metrics") .) | nindent 2 }}
    {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "turnstead.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: telemetry, path: /metrics}
{{- end }}
