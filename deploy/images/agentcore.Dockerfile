# Stage 4, for AgentCore alone: the guest is the microVM's root server.
ARG BASE
FROM ${BASE}
USER 0:0
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/turnstead-guest", "agentcore"]
CMD []
