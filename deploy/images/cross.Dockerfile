# Stages 1 and 2 for an architecture that the engine need not be able to run.
# prepared.tar holds what prepare.sh would have written.
ARG BASE
FROM ${BASE}
ARG PATH_SUFFIX
ENV LANG="${LANG:-C.UTF-8}" PATH="${PATH}${PATH_SUFFIX}"
ADD prepared.tar /
COPY bin/ /usr/local/bin/
WORKDIR /workspace
HEALTHCHECK NONE
ENTRYPOINT []
CMD ["bash"]
USER 1000:1000
