#!/usr/bin/env bash
# Measures the browser and prints Markdown; --help lists the measures. Set AUS_BUILD to use a build that exists.
set -euo pipefail
cd "$(dirname "$0")/../.."
export AUS_TEST_TOOLS=${AUS_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/aus-test-tools}
AUS_BENCH_BROWSER=1 tests/tools/install.sh >&2
[ -n "${AUS_BUILD:-}" ] || cargo build --release >&2
# Headroom's Python has the tokenizer and a WebSocket client.
exec tests/isolate "$AUS_TEST_TOOLS/headroom/bin/python" -B bench/browser/main.py "$@"
