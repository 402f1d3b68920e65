name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests drive Debian's Chromium, and make a network namespace of their own.
    container:
      image: rust:1-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE --security-opt apparmor=unconfined --shm-size 2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt && rustup target add aarch64-apple-darwin
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    env:
      AUS_TEST_TOOLS: ${{ github.workspace }}/target/tools
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install both versions of agent-browser
        run: |
          mkdir -p "$AUS_TEST_TOOLS/bin"
          ln -s "$(command -v node)" "$AUS_TEST_TOOLS/bin/node"
          cp -R tests/tools/main "$AUS_TEST_TOOLS/main"
          cd "$AUS_TEST_TOOLS/main"
          npm ci --no-audit --no-fund
          chmod +x node_modules/agent-browser*/bin/agent-browser-*
      - run: cargo clippy --locked --workspace -- -D warnings
      - run: cargo build --locked
      - name: Unit tests
        run: cargo test --locked --workspace --lib
      - name: The patched runtime under the real codesign and kernel
        run: cargo test --locked --test focus
