# Agents whose computers are containers on this machine's Docker engine.
agents:
  # With no network: the model is reached through Turnstead.
  - id: coder
    harness: claude
    sandbox:
      provider: docker
      image: turnstead-sandbox:local
      cpus: 2
      # To let it fetch from a host, list that here.
      # allow_hosts: [git.example.com]

  # Pauses before each tool call that would change something.
  - id: careful
    harness: claude
    claude:
      permission_mode: default
    sandbox:
      provider: docker
      image: turnstead-sandbox:local
