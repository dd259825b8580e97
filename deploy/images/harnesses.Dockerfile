# Stage 2: the pinned harnesses, which must be able to start on this base.
ARG BASE
FROM ${BASE}
ARG HARNESSES
COPY bin/ /usr/local/bin/
RUN ["bash", "-c", "set -e; export HOME=/tmp/check; mkdir $HOME; for program in ${HARNESSES:?}; do $program --version; done; rm -rf $HOME"]
