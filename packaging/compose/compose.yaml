# Three nodes on one machine, with the example games. From the top of the checkout:
#   docker build --tag tenure .
#   docker compose --file packaging/compose/compose.yaml up --wait
# docs/operate/containers.md has the rest.
name: tenure

x-node: &node
  image: tenure
  pull_policy: never
  depends_on:
    secrets:
      condition: service_completed_successfully
  restart: unless-stopped
  # A node hands its shards over first, and gives up after 20 s.
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Makes whichever certificates and secrets are missing. No node sees the authority's key.
  secrets:
    image: tenure
    pull_policy: never
    network_mode: none
    # A new volume belongs to root.
    user: "0"
    entrypoint: [sh, -c]
    command:
      - tenure certs --config /etc/tenure/cluster.toml --out /certs && chown -R tenure:tenure /certs/hosts
    healthcheck:
      disable: true
    volumes:
      - ./cluster.toml:/etc/tenure/cluster.toml:ro
      - authority:/certs
      - secrets-a:/certs/hosts/a/secrets
      - secrets-b:/certs/hosts/b/secrets
      - secrets-c:/certs/hosts/c/secrets

  node-a:
    <<: *node
    environment:
      TENURE_NODE: a
    ports: ["127.0.0.1:7401:7401"]
    volumes:
      - ./cluster.toml:/etc/tenure/cluster.toml:ro
      - secrets-a:/etc/tenure/secrets:ro
      - data-a:/var/lib/tenure

  node-b:
    <<: *node
    environment:
      TENURE_NODE: b
    ports: ["127.0.0.1:7402:7401"]
    volumes:
      - ./cluster.toml:/etc/tenure/cluster.toml:ro
      - secrets-b:/etc/tenure/secrets:ro
      - data-b:/var/lib/tenure

  node-c:
    <<: *node
    environment:
      TENURE_NODE: c
    ports: ["127.0.0.1:7403:7401"]
    volumes:
      - ./cluster.toml:/etc/tenure/cluster.toml:ro
      - secrets-c:/etc/tenure/secrets:ro
      - data-c:/var/lib/tenure

volumes:
  authority:
  secrets-a:
  secrets-b:
  secrets-c:
  data-a:
  data-b:
  data-c:
