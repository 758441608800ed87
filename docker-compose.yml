# One machine's cluster. Run deploy/new-env.sh first: no secret has a default. See docs/operations.md.
name: assent

x-health: &health
  interval: 5s
  timeout: 3s
  retries: 30

x-assent: &assent
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  # The model's and the agents' settings are passed on from there.
  env_file: [{path: assent.env, required: false}]
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    ASSENT_KEYS: ${ASSENT_KEYS:?run deploy/new-env.sh}
    ASSENT_PUBLIC_URL: ${ASSENT_PUBLIC_URL:-http://127.0.0.1:8080}
    ASSENT_NATS_URL: nats://assent:${NATS_PASSWORD:?run deploy/new-env.sh}@nats:4222
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
  depends_on:
    temporal: {condition: service_healthy}
    nats: {condition: service_started}

services:
  serve:
    <<: *assent
    command: [serve, --no-worker]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *assent
    command: [worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:16.10-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:?run deploy/new-env.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, because the first start's temporary server listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  schema:
    image: temporalio/admin-tools:1.32.1
    entrypoint: [sh, /deploy/schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: *postgres-password
    volumes: ["./deploy:/deploy:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *postgres-password
      BIND_ON_IP: 0.0.0.0
      # This cannot change once the database exists.
      NUM_HISTORY_SHARDS: "64"
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
      LOG_LEVEL: warn
    volumes: ["./deploy:/deploy:ro"]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      schema: {condition: service_completed_successfully}

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: assent
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8080/"]
    depends_on:
      temporal: {condition: service_healthy}

  nats:
    image: nats:2.11.8-alpine
    restart: unless-stopped
    command: [--http_port, "8222", --user, assent, --pass, "${NATS_PASSWORD:?run deploy/new-env.sh}"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8222/healthz"]

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    restart: unless-stopped
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:16686/"]

volumes:
  postgres:
  data:
