#!/usr/bin/env bash
# Measures the loop beside Headroom alone and prints Markdown tables. The outputs are generated once, into
# target/bench-loop; remove that folder for new ones. Set AUS to measure a binary that is already built.
set -euo pipefail
cd "$(dirname "$0")/../.."
export AUS_TEST_TOOLS=${AUS_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/aus-test-tools}
AUS_BENCH_LOOP=1 tests/tools/install.sh >&2
[ -n "${AUS:-}" ] || cargo build --release --bin aus >&2
exec tests/isolate "$AUS_TEST_TOOLS/headroom/bin/python" -B bench/loop/measure.py "${AUS:-$PWD/target/release/aus}" "$PWD/target/bench-loop"
