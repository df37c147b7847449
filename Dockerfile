# The server and the terminal, with PostgreSQL and tracing. See docs/guides/deployment.md.
# With Podman or Buildah, build with `--format docker`, as their own format drops the health check.

# Any image with glibc, `useradd`, and a `python3` of 3.11 or later that can make a venv.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY client client
COPY server server
RUN python3 -m venv --without-pip /opt/croupier \
    && python3 -m venv /opt/installer \
    && /opt/installer/bin/pip --python /opt/croupier/bin/python install --no-cache-dir '.[otel,postgres]'

FROM ${BASE}
RUN groupadd --gid 10001 croupier \
    && useradd --no-log-init --uid 10001 --gid 10001 --home-dir /data croupier \
    && install -d -o croupier -g croupier -m 700 /data
COPY --from=build /opt/croupier /opt/croupier

# Kernels are compiled for the processor that runs them, so they go in the volume, not the image.
# These addresses are beyond loopback, so the server refuses to start until it has a key.
ENV PATH=/opt/croupier/bin:$PATH \
    NUMBA_CACHE_DIR=/data/kernels \
    CROUPIER_DATABASE=/data/croupier.db \
    CROUPIER_LISTEN=0.0.0.0:50051 \
    CROUPIER_HTTP=0.0.0.0:8080

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 50051 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["croupier-server", "health"]
ENTRYPOINT ["croupier-server"]
