#!/usr/bin/env bash
# Measures the suite beside Playwright MCP, Chrome DevTools MCP and agent-browser's own server, and prints Markdown.
# usage: bench/browser/run.sh [ROUNDS] [CHART.svg]
set -euo pipefail
cd "$(dirname "$0")/../.."
export AUS_TEST_TOOLS=${AUS_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/aus-test-tools}
AUS_BENCH_BROWSER=1 tests/tools/install.sh >&2
[ -n "${AUS_BUILD:-}" ] || cargo build --release >&2
exec tests/isolate /usr/bin/python3 -B bench/browser/measure.py "$@"
