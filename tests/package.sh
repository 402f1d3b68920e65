#!/usr/bin/env bash
# Installs the suite in each way that people get it: ./install.sh, a release archive and `cargo install --git`.
# The last two then run the main job with their source deleted. Run ./test.sh first, for the test tools.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
tools=$(tests/isolate printenv AUS_TEST_TOOLS)
work=$(mktemp -d)
name=aus-package-$$
forget_source() { rm -rf "${work:?}/$name" "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/"$name"-*; }
trap 'forget_source; rm -rf "$work"' EXIT

# What is tested is the packaging, not the optimiser.
cheap=(CARGO_TARGET_DIR="$root/target/package" CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=0
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS=256)

mkdir "$work/$name" "$work/bin" "$work/my home" "$work/archive" "$work/unpacked"
git ls-files -z | tar -c --null -T - | tar -x -C "$work/$name"
git -C "$work/$name" init -q
git -C "$work/$name" add -A
git -C "$work/$name" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Package

echo "== cargo install --git"
env "${cheap[@]}" cargo install -q --locked --git "file://$work/$name" --root "$work/cargo" agent-upgrade-suite

echo "== ./install.sh"
# The script gets a throwaway HOME and no harness on PATH. Only cargo keeps the caller's environment.
{
  echo "#!$BASH"
  export -p | grep -E '^declare -x (HOME|PATH|CARGO_[A-Z_]*|RUST[A-Z_]*)='
  printf '%q ' exec env "${cheap[@]}" cargo
  echo '"$@"'
} >"$work/bin/cargo"
chmod +x "$work/bin/cargo"
ln -s "$(command -v dirname)" "$(command -v sed)" "$(command -v uname)" "$work/bin/"
architecture=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
tests/isolate env -i HOME="$work/my home" PATH="$work/bin" XDG_RUNTIME_DIR="$work" \
  AUS_AGENT_BROWSER_PATH="$tools/main/node_modules/agent-browser/bin/agent-browser-linux-$architecture" \
  "$work/$name/install.sh" --no-runtimes </dev/null
tests/isolate env -i HOME="$work/my home" "$work/my home/.agent-upgrade-suite/bin/aus" uninstall --yes
rmdir "$work/my home"

echo "== release archive"
find "$root/target/package/release" -maxdepth 1 -type f -name 'aus*' -perm -u+x -exec cp {} "$work/archive/" \;
tar -czf "$work/aus.tar.gz" -C "$work" archive
tar -xzf "$work/aus.tar.gz" -C "$work/unpacked" --strip-components=1
rm -r "$work/archive"
forget_source

for package in "$work/cargo/bin" "$work/unpacked"; do
  AUS_TEST_PACKAGE=$package tests/isolate cargo test -q --test install package:: -- --ignored
done
