# The production layout. docs/operating.md says what goes in .env.
name: corral

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

services:
  corral:
    <<: *service
    build: .
    init: true
    # Corral allows itself 20 seconds to stop.
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:3000:3000
    environment:
      CORRAL_PUBLIC_URL: ${CORRAL_PUBLIC_URL:-http://127.0.0.1:3000}
      CORRAL_SECRET: ${CORRAL_SECRET:?Set it in .env}
      DATABASE_URL: postgres://corral:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/corral
      CLICKHOUSE_URL: http://corral:${CLICKHOUSE_PASSWORD:?Set it in .env}@clickhouse:8123/corral
      CLICKHOUSE_QUERY_USER: corral_query
      CLICKHOUSE_QUERY_PASSWORD: ${CLICKHOUSE_QUERY_PASSWORD:?Set it in .env}
    volumes:
      - corral:/data
    depends_on:
      postgres: { condition: service_healthy }
      clickhouse: { condition: service_healthy }

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: corral
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, corral]
      interval: 5s
      retries: 24

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: corral
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
    configs:
      - { source: query-user, target: /etc/clickhouse-server/users.d/query-user.yaml }
      - { source: kafka, target: /etc/clickhouse-server/config.d/kafka.yaml }
    ulimits:
      nofile: 262144
    volumes:
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 5s
      retries: 24

configs:
  query-user:
    content: |
      users:
        corral_query:
          password: "${CLICKHOUSE_QUERY_PASSWORD}"
          profile: default
          networks: { ip: "::/0" }
          grants: { query: "GRANT SELECT ON corral_query.*" }
  kafka:
    content: |
      kafka: { statistics_interval_ms: 1000, consumer: { session_timeout_ms: 10000 } }

volumes:
  corral:
  postgres:
  clickhouse:
