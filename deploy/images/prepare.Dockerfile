# Stage 1: the user, the directories and the defaults of a sandbox.
ARG BASE
FROM ${BASE}
ARG PATH_SUFFIX
ARG HARNESSES
USER 0:0
ENV LANG="${LANG:-C.UTF-8}" PATH="${PATH}${PATH_SUFFIX}"
COPY prepare.sh /turnstead-prepare.sh
RUN ["bash", "/turnstead-prepare.sh"]
WORKDIR /workspace
HEALTHCHECK NONE
ENTRYPOINT []
CMD ["bash"]
USER 1000:1000
