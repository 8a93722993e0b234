# Two images for docker-compose.yml. Both run as user 10001, who owns the volumes of secrets.

FROM debian:12.11-slim AS prosody
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openssl prosody \
    && rm -r /var/lib/apt/lists/* \
    && groupadd --gid 10001 uwm \
    && useradd --uid 10001 --gid uwm uwm \
    && install -d -o uwm -g uwm /data /secrets/common /secrets/agent
COPY --chmod=755 deploy/bin/make-secrets deploy/bin/start-prosody deploy/bin/add-client /usr/local/bin/
USER 10001:10001
CMD ["start-prosody"]

FROM python:3.13.5-slim-bookworm AS uwm
# Chromium is large, and only sources with `render = true` need it.
ARG BROWSER=false
RUN if [ "$BROWSER" = true ]; then \
        apt-get update \
        && apt-get install --yes --no-install-recommends chromium \
        && rm -r /var/lib/apt/lists/*; \
    fi \
    && groupadd --gid 10001 uwm \
    && useradd --uid 10001 --gid uwm --create-home uwm
# chompjs has no wheel for Linux on Arm, so a compiler is there for as long as pip runs.
RUN --mount=type=bind,target=/source,readwrite \
    if [ "$BROWSER" = true ]; then extras=postgres,browser; else extras=postgres; fi \
    && apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && pip install --no-cache-dir --constraint /source/constraints.txt "/source[$extras]" \
    && apt-get purge --yes --auto-remove gcc libc6-dev \
    && rm -r /var/lib/apt/lists/*
COPY --chmod=755 deploy/bin/start-serve /usr/local/bin/
USER 10001:10001
WORKDIR /etc/uwm
CMD ["start-serve"]
