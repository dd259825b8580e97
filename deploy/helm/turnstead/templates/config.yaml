apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "config") .) | nindent 2 }}
data:
  turnstead.yaml: |
    {{- include "turnstead.config" . | fromJson | toYaml | nindent 4 }}
