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
      # allow_hosts: [packages.example.com]
      # To clone from a host and push to it, list that here.
      # git_hosts: [github.com, api.github.com]

  # Pauses before each tool call that would change something.
  - id: careful
    harness: claude
    claude:
      permission_mode: default
    sandbox:
      provider: docker
      image: turnstead-sandbox:local
