apiVersion: v2
name: turnstead
description: Runs Claude Code and Codex in sandboxes, with a durable queue and verified checkpoints
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
