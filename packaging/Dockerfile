# An image for CI jobs. From the top of the checkout: docker build -f packaging/Dockerfile -t vibium .
FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out
RUN apt-get update && apt-get install -y --no-install-recommends jq && packaging/notices.sh >THIRD-PARTY-NOTICES.txt

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home vibium
COPY --from=build /out/bin/ /usr/local/bin/
COPY --from=build /src/LICENSE-MIT /src/LICENSE-APACHE /src/THIRD-PARTY-NOTICES.txt /usr/local/share/doc/vibium/
USER vibium
WORKDIR /home/vibium
# Docker's default seccomp profile denies Chrome's sandbox its namespaces, so the container is the sandbox.
ENV VIBIUM_CHROME_ARGS="--no-sandbox --disable-dev-shm-usage"
ENTRYPOINT ["tini", "--"]
CMD ["vibiumd"]
