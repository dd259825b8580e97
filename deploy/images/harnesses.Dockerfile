# Stage 2: the pinned harnesses, which must be able to start on this base.
ARG BASE
FROM ${BASE}
COPY bin/ /usr/local/bin/
RUN ["bash", "-c", "export HOME=/tmp/check; mkdir $HOME && claude --version && codex --version 2>/dev/null && rm -rf $HOME"]
