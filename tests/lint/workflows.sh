#!/usr/bin/env bash
# Checks the GitHub Actions workflows.
set -euo pipefail
tools=${AUS_TEST_TOOLS:?run ./test.sh, which sets AUS_TEST_TOOLS}
"$tools/actionlint/bin/actionlint" -shellcheck= -pyflakes= .github/workflows/*.yml
