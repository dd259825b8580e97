image:
  repository: registry.example.com/turnstead
  tag: v1

database:
  existingSecret: postgres
store:
  url: s3://my-bucket/turnstead?region=eu-west-1
  existingSecret: store
models:
  existingSecret: model-keys

sandbox:
  defaults:
    kubernetes:
      image: registry.example.com/turnstead-sandbox:v1

config:
  queue:
    # A run whose pod is evicted starts again by itself.
    max_attempts: 2
  agents:
    - id: coder
      harness: claude
    - id: reviewer
      harness: codex
      sandbox:
        allow_hosts: [git.example.com]
