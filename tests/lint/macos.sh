#!/usr/bin/env bash
# Runs clippy on the macOS code. That needs Apple's standard library for Rust, but no SDK and no linker.
set -euo pipefail
tools=${AUS_TEST_TOOLS:?run ./test.sh, which sets AUS_TEST_TOOLS}
target=aarch64-apple-darwin
# conda-forge has this target for only some versions of Rust, and a compiler accepts only its own version's library.
version=1.94.0
toolchain=$tools/rust-$version-darwin

have_target() {
  [ -d "$(rustc --print target-libdir --target $target)" ] && return
  if [ ! -e "$toolchain/.complete" ]; then
    command -v micromamba >/dev/null || return 1
    rm -rf "$toolchain"
    micromamba create -q -y -p "$toolchain" -c conda-forge "rust=$version" "rust-std-$target=$version" || return 1
    touch "$toolchain/.complete"
  fi
  PATH=$toolchain/bin:$PATH
}

if ! have_target; then
  echo "The macOS code was not checked: run \`rustup target add $target\`, or install micromamba." >&2
  [ -z "${CI:-}" ]
  exit
fi
CARGO_TARGET_DIR=$tools/target-darwin cargo clippy --locked --workspace --exclude aus-rig --target $target "$@" -- -D warnings
