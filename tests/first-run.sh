#!/bin/sh
# What a new user does, with the real downloads: install, doctor, browse, uninstall. Arguments go to `aus install`.
# It installs into the caller's HOME, so it is for a throwaway machine with a display. It runs on macOS too.
set -eu
cd "$(dirname "$0")/.."
home=${AGENT_UPGRADE_HOME:-$HOME/.agent-upgrade-suite}
if [ -e "$home" ]; then
  echo "$home exists, and this script would uninstall it. Run it on a throwaway machine." >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

./install.sh --yes --visible "$@"

"$home/bin/aus" doctor --json >"$work/doctor.json"
node tests/first-run.mjs "$work/doctor.json"

echo '<title>First run</title><button>It works</button>' >"$work/page.html"
"$home/bin/aus" browse "file://$work/page.html" | tee "$work/snapshot"
grep -qF 'button "It works"' "$work/snapshot"

"$home/bin/aus" uninstall --yes
ps -A -ww -o args= >"$work/processes"
if [ -e "$home" ] || grep -F "$home" "$work/processes"; then
  echo "first-run: the uninstall left files or processes of $home" >&2
  exit 1
fi
