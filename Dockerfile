# Tenure's image. docs/operate/containers.md says how to run it.
# scripts/check-dockerfile carries out this file with no engine, and knows only the forms used here.
ARG DEBIAN_RELEASE=bookworm

FROM debian:${DEBIAN_RELEASE}-slim AS build
WORKDIR /src
COPY . /src
RUN apt-get update -qq && scripts/package && mv build/tenure_*.deb /tenure.deb

FROM debian:${DEBIAN_RELEASE}-slim
COPY --from=build /tenure.deb /tmp/tenure.deb
# The user is made first, so that it has a number by which volumes can be given to it.
RUN groupadd --gid 10001 tenure \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/tenure --shell /usr/sbin/nologin tenure \
 && apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      /tmp/tenure.deb ca-certificates curl tini \
 && rm -rf /tmp/tenure.deb /var/lib/apt/lists/*
COPY packaging/container.toml /etc/tenure/cluster.toml

USER 10001:10001
WORKDIR /var/lib/tenure
VOLUME /var/lib/tenure
EXPOSE 7401
# For the health check, and for subcommands that are run in the container.
ENV TENURE_URL=http://127.0.0.1:7401
# A gateway's certificate names its public host, and this request carries nothing secret.
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s --retries=3 \
  CMD curl --fail-with-body --silent --show-error --insecure --noproxy '*' "$TENURE_URL/servez" \
      || exit 1
# The first process of a container is spared the signal by which a node ends a stop that hangs.
ENTRYPOINT ["tini", "--", "tenure"]
CMD ["node", "--config", "/etc/tenure/cluster.toml"]
