# One agent whose computers are microVMs of Amazon Bedrock AgentCore.
models:
  anthropic:
    base_url: https://api.anthropic.com
    api_key_env: ANTHROPIC_API_KEY

agents:
  - id: coder
    harness: claude
    # AWS bills a warm microVM's memory.
    warm_computer_seconds: 120
    # Replace these lines with those that `turnstead agentcore deploy` prints.
    sandbox:
      provider: agentcore
      runtime_arn: arn:aws:bedrock-agentcore:eu-west-1:123456789012:runtime/turnstead-a1B2c3D4e5
