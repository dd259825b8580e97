# The config of docker-compose.yml; docs/reference/configuration.md describes every key.
# To use your own, copy this file and name the copy in TURNSTEAD_CONFIG.

# Keeps installations apart on one Docker engine.
namespace: compose

agents:
  - id: coder
    harness: claude
    sandbox:
      image: turnstead-sandbox:local
      # With an image that has Node, `turnstead preview SESSION` then gives a URL below localhost.
      # previews: {web: {command: npm run dev, port: 5173}}
  - id: codex
    harness: codex
    sandbox:
      image: turnstead-sandbox:local

auth:
  security_key_env: TURNSTEAD_KEY

# The rest matches docker-compose.yml. The database's password comes from PGPASSWORD.
database_url: postgres://turnstead@postgres:5432/turnstead
checkpoints:
  url: file:///var/lib/turnstead/checkpoints
services:
  queue: queue:7779
  coordinator: coordinator:7780
  checkpointd: checkpointd:7782
  tls:
    ca_file: /var/lib/turnstead/tls/ca.crt
    cert_file: /var/lib/turnstead/tls/tls.crt
    key_file: /var/lib/turnstead/tls/tls.key
