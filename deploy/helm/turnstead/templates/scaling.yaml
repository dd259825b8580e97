{{- range $service, $settings := include "turnstead.services" . | fromJson }}
{{- $context := merge (dict "service" $service) $ }}
{{- if .disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "turnstead.metadata" $context | nindent 2 }}
spec:
  maxUnavailable: {{ .disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "turnstead.selector" $context | nindent 6 }}
{{- end }}
{{- if .autoscaling.enabled }}
{{- if gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas) }}
{{- fail (printf "the autoscaling of %s has minReplicas above maxReplicas: change one of them" $service) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "turnstead.metadata" $context | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "turnstead.name" $ }}-{{ $service }}}
  minReplicas: {{ .autoscaling.minReplicas }}
  maxReplicas: {{ .autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .autoscaling.targetCPUUtilization }}}
  behavior:
    scaleDown:
      # Each replica that goes cuts streams or model calls, which are then repeated.
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}
{{- end }}
