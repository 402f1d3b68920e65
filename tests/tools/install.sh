#!/usr/bin/env bash
# Installs the real programs that the tests drive into $AUS_TEST_TOOLS. A second run does nothing.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tools=${AUS_TEST_TOOLS:?run ./test.sh, which sets AUS_TEST_TOOLS}
mkdir -p "$tools/bin" "$tools/home"

# Runs an installer with a throwaway HOME and none of the caller's environment but its network settings.
clean() {
  local name kept=()
  for name in SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT \
    PIP_INDEX_URL npm_config_registry HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy; do
    if [ -n "${!name:-}" ]; then kept+=("$name=${!name}"); fi
  done
  env -i HOME="$tools/home" PATH="$tools/bin:/usr/bin:/bin" DO_NOT_TRACK=1 npm_config_update_notifier=false ${kept[@]+"${kept[@]}"} "$@"
}

# once NAME KEY COMMAND...: runs the command unless it last succeeded with the same key.
once() {
  local stamp=$tools/.$1.done key=$2
  shift 2
  [ "$(cat "$stamp" 2>/dev/null)" = "$key" ] && return
  "$@"
  echo "$key" >"$stamp"
}

debian() {
  local name missing=()
  for name in "$@"; do
    dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
  done
  [ ${#missing[@]} = 0 ] && return
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

conda() {
  local prefix=$1 micromamba
  shift
  micromamba=$(command -v micromamba) || {
    echo "micromamba is needed to install $*. Install it, then run this again." >&2
    return 1
  }
  rm -rf "${tools:?}/$prefix"
  clean "$micromamba" create -q -y -p "$tools/$prefix" -c conda-forge "$@"
}

node_22() {
  local from
  if node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a == 22 && b >= 19) ? 0 : 1)' 2>/dev/null; then
    from=$(dirname "$(command -v node)")
  else
    conda node 'nodejs=24'
    from=$tools/node/bin
  fi
  ln -sf "$from/node" "$from/npm" "$tools/bin/"
}

npm_set() {
  mkdir -p "$tools/$1"
  cp "$here/$1/package.json" "$here/$1/package-lock.json" "$here/$1/.npmrc" "$tools/$1/"
  (cd "$tools/$1" && clean npm ci --no-audit --no-fund --loglevel=error)
}

# The packages' install scripts are skipped, so their native binaries lack the run bit.
main_set() {
  npm_set main
  chmod +x "$tools"/main/node_modules/agent-browser{,-min}/bin/agent-browser-*
}

# python_set NAME REQUIREMENT...
python_set() {
  local venv=$tools/$1
  shift
  rm -rf "$venv"
  clean /usr/bin/python3 -m venv "$venv"
  clean "$venv/bin/pip" install -q --disable-pip-version-check "$@"
}

if ! grep -qs '^ID=debian' /etc/os-release; then
  echo "The end-to-end tests need Debian, for its Chromium. Use a container such as rust:1-bookworm; \`cargo test --workspace --lib\` runs anywhere." >&2
  exit 1
fi

lock() { cksum <"$here/$1/package-lock.json"; }

debian chromium xvfb xauth openbox openssl icewm xdotool wmctrl x11-utils iproute2 curl unzip zip tmux fonts-noto-cjk \
  python3-venv dbus at-spi2-core python3-gi gir1.2-gtk-3.0 gir1.2-atspi-2.0
once node 22.19 node_22
once main "$(lock main)" main_set
once dsh "$(lock dsh)" npm_set dsh
once clients "$(lock clients)" npm_set clients
once web "$(lock web)" npm_set web
[ -z "${AUS_BENCH_BROWSER:-}" ] || once peers "$(lock peers)" npm_set peers
once headroom 0.42.0 python_set headroom 'headroom-ai[proxy,mcp]==0.42.0'
once django 5.2 python_set django 'django==5.2.*'
for extra in "$here"/extra/*.sh; do
  # shellcheck source=/dev/null
  if [ -f "$extra" ]; then . "$extra"; fi
done
