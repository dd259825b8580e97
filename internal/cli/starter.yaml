# Turnstead's configuration. Only an agent's id and harness are required;
# docs/reference/configuration.md describes every key.

# Keeps installations apart on one Docker engine.
namespace: default

# Without these two, `turnstead dev` keeps a Postgres cluster and the
# checkpoints in its data directory. `turnstead serve` needs both.
# database_url: postgres://turnstead@localhost:5432/turnstead
# checkpoints:
#   url: file:///var/lib/turnstead/checkpoints

# Keys are read from the variables named here, and never enter a container.
models:
  anthropic:
    base_url: https://api.anthropic.com
    api_key_env: ANTHROPIC_API_KEY
  openai:
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY

queue:
  max_concurrency: 32 # runs at once, on each coordinator
  max_attempts: 1 # above 1, a run that fails for a passing reason starts again
  timeout_seconds: 4h

gateway:
  # Streams on the AgentOS routes have only the frames that Agno's client knows.
  agentos_strict: true

# Without auth, the gateway listens only on loopback.
# auth:
#   security_key_env: TURNSTEAD_KEY

# `turnstead apply` stores agents, teams and workflows only once there is a
# sandbox for them to choose. With no settings, it is the usual one.
# sandboxes:
#   default: {}

agents:
  - id: coder
    harness: claude # or codex
    # How long the container is kept after a run, so that the next starts at once.
    warm_computer_seconds: 300
    # A run that loses its container goes on from its last savepoint, this many times.
    # It repeats the steps since then, so a push or a request among them can happen twice.
    max_resumes: 2
    sandbox:
      # `turnstead image build --base IMAGE` makes one with your own toolchain.
      image: turnstead-sandbox:local
      # The model is reached through Turnstead, so a turn needs no network.
      network: none
      # The hosts from which `turnstead run --repo` may clone, and to which `turnstead branch` may push.
      # git_hosts: [github.com, api.github.com]
      # A server that `turnstead preview SESSION` runs on the session's files.
      # previews: {web: {command: npm run dev, port: 5173}}
      # For a large repository. The disk is kept for a day, so that the next turn restores nothing.
      # workspace_storage: disk
      # Keeps a container started for the next session that needs one.
      # spare_computers: 1
      cpus: 2
      # Files live in memory, which by default is the mounts' sizes plus 2GiB.
      workspace_bytes: 3GiB
      # environment:
      #   TZ: Europe/Paris
