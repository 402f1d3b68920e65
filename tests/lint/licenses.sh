#!/usr/bin/env bash
# Checks the crates' licences, bans and sources, and that NOTICES.md matches Cargo.lock and the manifest.
set -euo pipefail
cargo fetch --locked --quiet
"${AUS_TEST_TOOLS:?run ./test.sh}/cargo-deny/bin/cargo-deny" --locked check licenses bans sources
python3 tests/lint/notices.py | diff -u NOTICES.md - || {
  echo "NOTICES.md is out of date. Run: python3 tests/lint/notices.py > NOTICES.md" >&2
  exit 1
}
