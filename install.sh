#!/bin/sh
# Builds the suite, installs it and checks it live. Arguments go to `aus install`.
set -eu
source=$(cd "$(dirname "$0")" && pwd)

# require_14 WHAT VERSION CURE
require_14() {
  case ${2%%.*} in 1[4-9] | [2-9][0-9]) return ;; esac
  echo "install.sh: the suite needs $1 14 or later, and found ${2:-none}. $3" >&2
  exit 1
}

# On an older Mac the build would end in a link error, or in a launcher that cannot start.
if [ "$(uname -s)" = Darwin ]; then
  require_14 macOS "$(sw_vers -productVersion)" "Update macOS."
  require_14 "the macOS SDK" "$(xcrun --show-sdk-version 2>/dev/null)" "Install or update the Command Line Tools: xcode-select --install"
fi

if ! command -v cargo >/dev/null; then
  echo "install.sh: cargo is not on PATH. Install Rust (https://rustup.rs), then run this again." >&2
  exit 1
fi

# Cargo is asked where the program went, since the user's configuration may move its target folder.
built=$(cd "$source" && cargo build --release --locked --bins --message-format=json-render-diagnostics)
aus=$(printf '%s\n' "$built" | sed -n 's/.*"executable":"\([^"]*\/aus\)".*/\1/p')

# With no terminal to ask in, running this script is the consent.
consent=--yes
if [ -t 0 ] && [ -t 1 ]; then consent=; fi
for argument in "$@"; do
  case $argument in
    -y | --yes) consent= ;;
    -h | --help | --dry-run) exec "$aus" install "$@" ;;
  esac
done

"$aus" install ${consent:+"$consent"} "$@"
echo
"$aus" doctor
