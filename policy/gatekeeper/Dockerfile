# From the repository's root, so that the image hosts the very module that was tested:
#   cargo xtask dist policy
#   docker build --file policy/gatekeeper/Dockerfile --tag IMAGE .
FROM rust:1.95-slim-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release --package rayward-gatekeeper

FROM debian:trixie-slim
COPY --from=build /src/target/release/rayward-gatekeeper /usr/local/bin/
COPY --chmod=0444 dist/policy.wasm /policy.wasm
USER 65532:65532
EXPOSE 8443 8080
ENTRYPOINT ["rayward-gatekeeper", "--policy=/policy.wasm"]
