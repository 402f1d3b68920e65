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
          # The upgrade test builds the first release.
          fetch-depth: 0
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

  # The pinned downloads themselves, for which the tests use stand-ins.
  first-run-macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Open a window, whose keyboard Chrome must leave alone
        run: open .
      # No desktop: nobody is there to grant its permissions.
      - run: tests/first-run.sh --capability browser,loop

  first-run-linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install a desktop, and let a downloaded Chrome make its sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends xvfb xauth openbox xterm dbus at-spi2-core python3-gi gir1.2-atspi-2.0 gir1.2-gtk-3.0
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install, doctor, browse and uninstall
        env:
          XDG_RUNTIME_DIR: ${{ runner.temp }}
        run: >-
          xvfb-run -a -s "-screen 0 1600x1000x24" dbus-run-session --
          sh -c 'openbox & xterm & exec tests/first-run.sh --capability browser,loop,desktop'
