# shellcheck shell=bash disable=SC2154
# The real npm archives, which the install tests serve from loopback to check the manifest's hashes against.
archives() {
  rm -rf "${tools:?}/archives"
  mkdir "$tools/archives"
  (cd "$tools/archives" && clean npm pack --loglevel=error "$@" >/dev/null)
}
archived=(agent-browser@0.41.2 agent-browser@0.34.0 @qwen-code/open-computer-use@0.2.3)
once archives "${archived[*]}" archives "${archived[@]}"

# Headroom's real wheels, for the installer's own pip to install with no network.
wheels() {
  rm -rf "${tools:?}/wheels"
  clean "$tools/headroom/bin/pip" wheel -q --disable-pip-version-check --prefer-binary -w "$tools/wheels" "$@"
}
once wheels 0.42.0 wheels 'headroom-ai[proxy,mcp]==0.42.0'
