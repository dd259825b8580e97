# Turnstead on one Docker host: `make images`, write .env, `docker compose up --wait`.
# deploy/compose/env.example lists the variables, and docs/operate/deployment.md explains them.
name: turnstead

# Stops Compose unless there is a way to a model. No container gets this value.
x-model-key: ${OTHER_MODEL_CREDENTIALS:-${OPENAI_API_KEY:-${ANTHROPIC_API_KEY:?set it, OPENAI_API_KEY or OTHER_MODEL_CREDENTIALS in .env}}}

x-environment: &environment
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env; openssl rand -hex 32 makes one}
  # Passed on if it is set.
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-config: &config
  type: bind
  source: ${TURNSTEAD_CONFIG:-./deploy/compose/turnstead.yaml}
  target: /etc/turnstead/turnstead.yaml
  read_only: true
  bind: {create_host_path: false}

x-tls: &tls tls:/var/lib/turnstead/tls:ro

x-container: &container
  image: ${TURNSTEAD_IMAGE:-turnstead:local}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *container
  restart: unless-stopped
  environment: *environment
  volumes: [*config, *tls]
  depends_on:
    certs: {condition: service_completed_successfully}
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, turnstead, health, "127.0.0.1:9464"]
    interval: 5s
    timeout: 10s
    start_period: 2m

services:
  # The only service that is published, and the only one with the auth key.
  gateway:
    <<: *service
    command: serve gateway --telemetry-listen :9464 --listen 0.0.0.0:7777 --grpc-listen 0.0.0.0:7778
    environment:
      <<: *environment
      TURNSTEAD_KEY: ${TURNSTEAD_KEY:?set it in .env; openssl rand -hex 32 makes one}
      # For an entry of `webhooks` in the config.
      TURNSTEAD_WEBHOOK_SECRET: ${TURNSTEAD_WEBHOOK_SECRET:-}
    ports: ["${TURNSTEAD_PUBLISH:-127.0.0.1:7777}:7777"]

  queue:
    <<: *service
    command: serve queue --telemetry-listen :9464 --listen 0.0.0.0:7779

  coordinator:
    <<: *service
    command: serve coordinator --telemetry-listen :9464 --listen 0.0.0.0:7780

  # The only service with the engine, the model keys and the key of the secrets.
  sandboxd:
    <<: *service
    command: >-
      serve sandboxd --telemetry-listen :9464 --listen 0.0.0.0:7781 --advertise sandboxd:7781
      --secrets-key-file /var/lib/turnstead/secrets/key
    # The socket's group differs from host to host, and whoever has the socket is root anyway.
    user: "0:0"
    cap_add: [DAC_OVERRIDE]
    environment:
      <<: *environment
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      TURNSTEAD_SECRETS_KEY: ${TURNSTEAD_SECRETS_KEY:-}
    volumes:
      - *config
      - *tls
      # sandboxd makes the key of the secrets here, unless the variable has one.
      - secrets-key:/var/lib/turnstead/secrets
      # A model call that is too large for memory waits here.
      - requests:/tmp
      - type: bind
        source: ${DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
        bind: {create_host_path: false}

  # The only service with the store.
  checkpointd:
    <<: *service
    command: serve checkpointd --telemetry-listen :9464 --listen 0.0.0.0:7782
    volumes:
      - *config
      - *tls
      - checkpoints:/var/lib/turnstead/checkpoints
      # An imported zip waits here, and so do tables that are too large for memory.
      - spool:/tmp

  # Makes the certificates with which the services know each other, and exits.
  certs:
    <<: *container
    command: certs --if-missing /var/lib/turnstead/tls
    network_mode: none
    volumes: ["tls:/var/lib/turnstead/tls"]

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    stop_signal: SIGINT
    shm_size: 256m
    environment:
      # From 18 on, the image has another default, and refuses a volume here without this.
      PGDATA: /var/lib/postgresql/data
      POSTGRES_USER: turnstead
      POSTGRES_DB: turnstead
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env; openssl rand -hex 32 makes one}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnstead]
      interval: 3s
      timeout: 10s
      start_period: 2m

volumes:
  database:
  checkpoints:
  tls:
  secrets-key:
  spool:
  requests:
