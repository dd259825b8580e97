{{- if include "turnstead.usesPods" . }}
{{- $namespace := include "turnstead.sandboxNamespace" . }}
{{- $name := include "turnstead.name" . }}
{{- $there := merge (dict "namespace" $namespace) . }}
{{- if .Values.sandbox.namespace.create }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  labels:
    {{- include "turnstead.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "turnstead.metadata" (merge (dict "service" "sandboxd") $there) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  # `turnstead doctor` reads the Pod Security label. A Role reaches only its own namespace.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ quote $namespace }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "turnstead.metadata" (merge (dict "service" "sandboxd") $there) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-sandboxd}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-sandboxd, namespace: {{ quote .Release.Namespace }}}
{{- with .Values.sandbox.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "sandboxes") $there) | nindent 2 }}
spec:
  hard: {{- toYaml . | nindent 4 }}
{{- end }}
{{- if .Values.sandbox.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "link-only") $there) | nindent 2 }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
          podSelector:
            matchLabels: {{- include "turnstead.selector" (merge (dict "service" "sandboxd") .) | nindent 14 }}
      ports: [{port: 17420, protocol: TCP}]
{{- with .Values.sandbox.networkPolicy.isolatedEgress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "turnstead.metadata" (merge (dict "suffix" "isolated") $there) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {turnstead.network: isolated}
  policyTypes: [Egress]
  egress: {{- include "turnstead.isolatedEgress" $ | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
