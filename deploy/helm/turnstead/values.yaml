# docs/operate/kubernetes.md explains these values.

# The service image, which `make images` builds.
image:
  repository: turnstead
  tag: local
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# The config file, with any key of docs/reference/configuration.md. The chart adds the
# database, the store, the services' addresses and certificates, and auth.
config:
  agents:
    - id: coder
      harness: claude

# Postgres. Give the Secret that holds its URL, or the URL.
database:
  existingSecret: ""
  existingSecretKey: url
  url: ""

store:
  # s3://bucket/prefix?region=...
  url: ""
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, for checkpointd alone.
  # Leave it out if checkpointd's service account has a role.
  existingSecret: ""

# Variables such as ANTHROPIC_API_KEY, for sandboxd alone: a Secret that holds them, their values, or both.
models:
  existingSecret: ""
  keys: {}
  # A Secret whose keys become files in /etc/turnstead/models, for api_key_file. A change needs no restart.
  existingFilesSecret: ""

# The key that callers of the gateway present, unless config.auth is set. Without a Secret, the chart makes one.
auth:
  existingSecret: ""
  existingSecretKey: key

# The key under which sandboxd encrypts the stored secrets: 64 hex digits. Without a Secret,
# the chart makes one, which an uninstall leaves in place. Back it up with the database.
secrets:
  existingSecret: ""
  existingSecretKey: key

# Mutual TLS between the services. Without a Secret that has ca.crt, tls.crt and tls.key, the chart makes one.
innerTls:
  existingSecret: ""

sandbox:
  # For each sandbox of the config that names none: kubernetes or agentcore.
  provider: kubernetes
  # Sandbox settings by provider, such as `image` or `runtime_arn`. A sandbox's own come first.
  defaults:
    kubernetes: {}
    agentcore: {}
  namespace:
    # The default is the release's namespace, followed by -sandboxes.
    name: ""
    create: true
  # The `hard` of a ResourceQuota, such as {pods: 200, requests.memory: 256Gi}.
  quota: {}
  networkPolicy:
    enabled: true
    # The nameserver in a pod's /etc/resolv.conf, which each rule below that names kube-dns also admits.
    # If the chart makes the namespace, the default is the address of the Service kube-dns.
    dnsAddress: ""
    # What `network: isolated` reaches: the cluster's DNS, and public IPv4 addresses.
    isolatedEgress:
      - to:
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
            podSelector: {matchLabels: {k8s-app: kube-dns}}
          # NodeLocal DNSCache is a pod, or answers on the node: at this address, or at dnsAddress.
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
            podSelector: {matchLabels: {k8s-app: node-local-dns}}
          - ipBlock: {cidr: 169.254.20.10/32}
        ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      - to:
          - ipBlock:
              cidr: 0.0.0.0/0
              except: [10.0.0.0/8, 100.64.0.0/10, 168.63.129.16/32, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16, 240.0.0.0/4]

gateway:
  service:
    type: ClusterIP
    annotations: {}
  # A kubernetes.io/tls Secret, with which the gateway itself serves TLS.
  tls:
    existingSecret: ""
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    annotations: {}
    # Previews are served at *.host, which should not be below the gateway's own domain.
    previews:
      host: ""
      # It must have a wildcard certificate. Without it, the Ingress controller's default serves.
      tlsSecret: ""

podMonitor:
  enabled: false
  labels: {}

# For all five services.
defaults:
  replicas: 2
  # By CPU use, in place of `replicas`. It needs a metrics server.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 6
    targetCPUUtilization: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    # Each service sizes its budgets by this limit.
    limits: {memory: 512Mi}
  logLevel: info
  # Such as OTEL_EXPORTER_OTLP_ENDPOINT.
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  podLabels: {}
  podAnnotations: {}
  # Under services.sandboxd, these can give it a role for Bedrock, Vertex or AgentCore.
  serviceAccountAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

# Each takes the keys of `defaults`. Its env, envFrom, volumes and volumeMounts are added to those; other lists replace.
services:
  gateway: {}
  queue: {}
  coordinator: {}
  sandboxd: {}
  checkpointd: {}
