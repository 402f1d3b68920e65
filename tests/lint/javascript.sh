#!/usr/bin/env bash
# Lints all JavaScript, and checks the types of all outside the tests: what Node runs against the harnesses' own
# declarations, and every other script against the DOM.
set -euo pipefail
tools=${AUS_TEST_TOOLS:?run ./test.sh, which sets AUS_TEST_TOOLS}
main=$tools/main/node_modules
export PATH=$tools/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Tracked or not, so that a new file is checked before it is committed.
scripts() { git ls-files --cached --others --exclude-standard -- "$@" | grep -E '\.[cm]?js$'; }

# check NAME OPTIONS FILE...: runs tsc on a copy of the files, beside which the packages that they name are linked.
check() {
  local name=$1 options=$2
  shift 2
  mkdir -p "$scratch/$name"
  tar -c "$@" | tar -x -C "$scratch/$name"
  echo "{\"extends\": \"../tsconfig.json\", \"compilerOptions\": {$options}, \"include\": [\"**/*\"]}" >"$scratch/$name/tsconfig.json"
  (cd "$scratch/$name" && "$main/.bin/tsc" -p .)
}

cp tsconfig.json "$scratch/"
mkdir "$scratch/node_modules"
ln -s "$main/@types" "$main/@earendil-works" "$tools/dsh/node_modules/@deepseek-ai" \
  "$tools/clients/node_modules/@opencode-ai" "$scratch/node_modules/"

mapfile -t all < <(scripts .)
mapfile -t node < <(scripts hooks bench)
mapfile -t pages < <(scripts . ':!hooks' ':!bench' ':!tests')
"$main/.bin/oxlint" --deny-warnings "${all[@]}"
check node '"lib": ["es2024"], "types": ["node"]' "${node[@]}"
check pages '"lib": ["es2024", "dom"]' "${pages[@]}"
