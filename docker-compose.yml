# UWM beside Prosody and PostgreSQL. docs/deployment.md is the manual.
#
#   docker compose up --detach
#
# Settings are in deploy/uwm.toml. Passwords and the certificate are made at the first start.
name: uwm

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-environment: &environment
  XMPP_DOMAIN: ${XMPP_DOMAIN:-localhost}
  XMPP_HOST: prosody
  XMPP_PORT: "5222"
  COMMON_SECRETS: /secrets/common
  AGENT_SECRETS: /secrets/agent

x-prosody: &prosody
  <<: *confined
  build: { context: ., target: prosody }
  user: "10001:10001"
  environment:
    <<: *environment
    LISTEN_ON: 0.0.0.0
    PROSODY_CONFIG: /etc/uwm/prosody.cfg.lua
    PROSODY_DATA: /data

x-uwm: &uwm
  <<: *confined
  build:
    context: .
    target: uwm
    args: { BROWSER: "${UWM_BROWSER:-false}" }
  user: "10001:10001"
  init: true
  working_dir: /etc/uwm
  # For secrets that uwm.toml names as ${NAME}, such as a source's cookies.
  env_file: [{ path: .env, required: false }]
  environment:
    <<: *environment
    LISTEN_ON: 0.0.0.0
    DASHBOARD_PORT: "10000"
    UWM_STORE_URL: postgresql://uwm@postgres:5432/uwm
    PGPASSFILE: /secrets/common/pgpass

services:
  setup:
    <<: *prosody
    command: [make-secrets]
    restart: "no"
    network_mode: none
    volumes:
      - prosody:/data
      - common-secrets:/secrets/common
      - agent-secrets:/secrets/agent

  prosody:
    <<: *prosody
    command: [start-prosody]
    depends_on:
      setup: { condition: service_completed_successfully }
    ports: ["${XMPP_PUBLISH:-127.0.0.1:5222}:5222"]
    volumes:
      - ./deploy:/etc/uwm:ro
      - prosody:/data
      - agent-secrets:/secrets/agent:ro
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/$$XMPP_PORT"]
      interval: 5s

  postgres:
    <<: *confined
    image: postgres:15.18-bookworm
    command: [postgres, -c, max_connections=200]
    user: postgres
    group_add: ["10001"] # to read its password
    shm_size: 256mb
    depends_on:
      setup: { condition: service_completed_successfully }
    environment:
      POSTGRES_USER: uwm
      POSTGRES_PASSWORD_FILE: /secrets/common/postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - common-secrets:/secrets/common:ro
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, uwm]
      interval: 5s
      start_period: 60s

  serve:
    <<: *uwm
    command: [start-serve]
    depends_on:
      postgres: { condition: service_healthy }
      prosody: { condition: service_healthy }
    ports: ["${DASHBOARD_PUBLISH:-127.0.0.1:10000}:10000"]
    volumes:
      - ./deploy:/etc/uwm:ro
      - common-secrets:/secrets/common:ro
      - agent-secrets:/secrets/agent:ro
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import os, urllib.request as web;
          web.build_opener(web.ProxyHandler({})).open(
          f"http://127.0.0.1:{os.environ['DASHBOARD_PORT']}/healthz")
      interval: 15s
      start_period: 60s

  # Workers read strangers' pages, so they get neither the agent's password nor a port.
  worker:
    <<: *uwm
    command: [uwm, worker]
    # A number given with --scale would be forgotten by the next `up`.
    deploy:
      replicas: ${UWM_WORKERS:-3}
    depends_on:
      postgres: { condition: service_healthy }
    volumes:
      - ./deploy:/etc/uwm:ro
      - common-secrets:/secrets/common:ro
    healthcheck:
      test: [CMD, uwm, status, --format, jsonl]
      interval: 60s

volumes:
  agent-secrets:
  common-secrets:
  postgres:
  prosody:
