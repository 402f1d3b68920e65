#!/usr/bin/env bash
# Runs every benchmark on a release build and prints Markdown. Nothing else should be using the machine.
set -euo pipefail
cd "$(dirname "$0")/.."
bench/browser/run.sh speed snapshots huge --rounds 7 --chart docs/images/browser.svg
bench/browser/run.sh agreement miniwob widgets jobs bugs --rounds 2
bench/browser/run.sh agreement miniwob widgets --held-out --rounds 2
tests/isolate cargo bench -q --bench features --bench shims
bench/loop/run.sh
tests/isolate xvfb-run -a /usr/bin/python3 -B bench/desktop/overhead.py
