# Pushes and signs policy.wasm for Kubewarden, and the provider's image and chart for Gatekeeper.
name: release-policy

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      # Keyless signing.
      id-token: write
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2

      - name: Check that the tag is the version
        run: |
          test "$GITHUB_REF_NAME" = "v$(cargo pkgid rayward-kubewarden | cut -d@ -f2)"
          test "$GITHUB_REF_NAME" = "$(yq .appVersion policy/gatekeeper/chart/Chart.yaml)"
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"

      - name: Say in the metadata where the policy comes from
        run: |
          export SOURCE="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          yq --inplace '.annotations += {
            "io.kubewarden.policy.url": strenv(SOURCE),
            "io.kubewarden.policy.source": strenv(SOURCE),
            "io.kubewarden.policy.ociUrl": strenv(REGISTRY) + "/policy"
          }' policy/kubewarden/metadata.yml

      - name: Build and test
        run: |
          cargo xtask dist policy
          cargo build --package rayward
          cargo test --package rayward-gatekeeper
          kwctl inspect dist/policy.wasm

      - name: Log in
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"

      - name: Push and sign the policy
        run: |
          policy=$(kwctl push --output json dist/policy.wasm "registry://$REGISTRY/policy:$GITHUB_REF_NAME" | jq -r .immutable_ref)
          cosign sign --yes "$policy"
          # Once more in the older signature format, as Kubewarden signs its own policies.
          cosign sign --yes --new-bundle-format=false --use-signing-config=false "$policy"

      - name: Push and sign the provider
        run: |
          image="$REGISTRY/gatekeeper:$GITHUB_REF_NAME"
          docker build --file policy/gatekeeper/Dockerfile --tag "$image" .
          docker push "$image"
          cosign sign --yes "$(docker inspect --format '{{index .RepoDigests 0}}' "$image")"

      - name: Push the chart
        run: |
          yq --inplace '.image.repository = strenv(REGISTRY) + "/gatekeeper"' policy/gatekeeper/chart/values.yaml
          helm package policy/gatekeeper/chart --destination dist
          helm push dist/rayward-gatekeeper-*.tgz "oci://$REGISTRY/charts"
