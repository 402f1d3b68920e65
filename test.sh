#!/usr/bin/env bash
# Installs what the tests need, then runs the lints and the tests. Arguments go to `cargo test` and skip the lints:
#   ./test.sh --test browser dialog
set -euo pipefail
cd "$(dirname "$0")"
export AUS_TEST_TOOLS=${AUS_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/aus-test-tools}

tests/tools/install.sh
cargo fetch --locked

if [ $# = 0 ]; then
  cargo fmt --all --check
  cargo clippy --workspace --all-targets --locked -- -D warnings
  for lint in tests/lint/*.sh; do
    echo "== $lint"
    "$lint"
  done
fi

tests/isolate cargo test --workspace --locked --no-fail-fast "$@"
