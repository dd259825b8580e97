# The chat application signs a token for each tenant with this secret.
auth:
  jwt:
    secret_env: CHAT_JWT_SECRET
    audience: turnstead

queue:
  # Neither tenant can crowd out the other.
  max_running_per_user: 4
  max_queued_per_user: 20

agents:
  - id: chat
    harness: codex
    max_tokens_per_run: 2000000
    codex:
      append_system_prompt: Answer in plain text. Save what you make in /workspace, where the user can download it.
    sandbox:
      image: turnstead-sandbox:local
