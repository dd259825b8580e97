{{- $name := include "turnstead.name" . }}
{{- range $service, $settings := include "turnstead.services" . | fromJson }}
{{- $context := merge (dict "service" $service) $ }}
{{- $isGateway := eq $service "gateway" }}
{{- $isSandboxd := eq $service "sandboxd" }}
{{- $servesTls := and $isGateway $.Values.gateway.tls.existingSecret }}
{{- $hasKeyFiles := and $isSandboxd $.Values.models.existingFilesSecret }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "turnstead.metadata" $context | nindent 2 }}
  {{- with .serviceAccountAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "turnstead.metadata" $context | nindent 2 }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      {{- /* A model call that is cut is repeated and paid for again, so it must not be handed from one old sandboxd to the next. */}}
      maxSurge: {{ $isSandboxd | ternary "100%" "25%" }}
  selector:
    matchLabels: {{- include "turnstead.selector" $context | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "turnstead.labels" $context | fromYaml) (.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ list (include "turnstead.config" $) $.Values.database.url (and $isSandboxd $.Values.models.keys) | toJson | sha256sum | quote }}
        {{- with .podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}-{{ $service }}
      automountServiceAccountToken: {{ and $isSandboxd (not (empty (include "turnstead.usesPods" $))) }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick . "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with $value }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "turnstead.selector" $context | nindent 14 }}
      containers:
        - name: {{ $service }}
          image: {{ printf "%s:%v" $.Values.image.repository $.Values.image.tag | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          workingDir: /etc/turnstead/config
          args:
            - serve
            - {{ $service }}
            - --config=/etc/turnstead/config/turnstead.yaml
            - --log-json
            - --log-level={{ .logLevel }}
            {{- if $isGateway }}
            - --listen=:7777
            - --grpc-listen=:{{ .port }}
            {{- else }}
            - --listen=:{{ .port }}
            {{- end }}
            {{- if $isSandboxd }}
            - --advertise=[$(POD_IP)]:{{ .port }}
            {{- end }}
          ports:
            {{- if $isGateway }}
            - {name: http, containerPort: 7777}
            {{- end }}
            - {name: grpc, containerPort: {{ .port }}}
            - {name: telemetry, containerPort: 9464}
          env:
            - name: TURNSTEAD_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ $.Values.database.existingSecret | default (printf "%s-database" $name) | quote }}
                  key: {{ $.Values.database.existingSecretKey | quote }}
            {{- if and $isGateway (not $.Values.config.auth) }}
            - name: TURNSTEAD_KEY
              valueFrom:
                secretKeyRef:
                  name: {{ include "turnstead.authSecret" $ | quote }}
                  key: {{ $.Values.auth.existingSecretKey | quote }}
            {{- end }}
            {{- if $isSandboxd }}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: TURNSTEAD_SECRETS_KEY
              valueFrom:
                secretKeyRef:
                  {{- with ($.Values.secrets).existingSecret }}
                  name: {{ quote . }}
                  key: {{ $.Values.secrets.existingSecretKey | default "key" | quote }}
                  {{- else }}
                  name: {{ $name }}-secrets-key
                  key: key
                  {{- end }}
            {{- end }}
            {{- with .env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- $secrets := list }}
          {{- if $isSandboxd }}
          {{- $secrets = list $.Values.models.existingSecret (empty $.Values.models.keys | ternary "" (printf "%s-models" $name)) }}
          {{- else if eq $service "checkpointd" }}
          {{- $secrets = list $.Values.store.existingSecret }}
          {{- end }}
          {{- if or (compact $secrets) .envFrom }}
          envFrom:
            {{- range compact $secrets }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
            {{- with .envFrom }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: telemetry}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: telemetry}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: telemetry}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # It serves on while its callers learn of the other replicas.
            preStop: {sleep: {seconds: 10}}
          resources: {{- toYaml .resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/turnstead/config, readOnly: true}
            - {name: inner-tls, mountPath: /etc/turnstead/inner-tls, readOnly: true}
            {{- if $servesTls }}
            - {name: gateway-tls, mountPath: /etc/turnstead/gateway-tls, readOnly: true}
            {{- end }}
            {{- if $hasKeyFiles }}
            - {name: model-keys, mountPath: /etc/turnstead/models, readOnly: true}
            {{- end }}
            - {name: tmp, mountPath: /tmp}
            {{- with .volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}-config}
        - name: inner-tls
          secret:
            secretName: {{ $.Values.innerTls.existingSecret | default (printf "%s-inner-tls" $name) | quote }}
            defaultMode: 288 # 0440
        {{- if $servesTls }}
        - name: gateway-tls
          secret:
            secretName: {{ $.Values.gateway.tls.existingSecret | quote }}
            defaultMode: 288
        {{- end }}
        {{- if $hasKeyFiles }}
        - name: model-keys
          secret:
            secretName: {{ $.Values.models.existingFilesSecret | quote }}
            defaultMode: 288
        {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
