# Stage 3: the guest, last because it changes most often.
ARG BASE
FROM ${BASE}
COPY turnstead-guest /usr/local/bin/turnstead-guest
