# shellcheck shell=bash disable=SC2154
# Pages made of real widget libraries and editors, built beside the packages that they import.
build_pages() {
  rm -rf "${tools:?}/$1/pages"
  cp -r "$here/../pages" "$tools/$1/pages"
  (cd "$tools/$1" && clean node_modules/.bin/vite build "pages/$1")
}

page_set() {
  once "$1" "$(lock "$1")" npm_set "$1"
  once "$1-pages" "$(cat "$here/$1/package-lock.json" "$here"/../pages/*/* | cksum)" build_pages "$1"
}

page_set widgets
if [ -n "${AUS_BENCH_BROWSER:-}" ]; then
  page_set kits
  once jupyter 4.7.0 python_set jupyter jupyterlab==4.7.0
  once sites '0.65.7 9.8.3' python_set sites datasette==0.65.7 mkdocs-material==9.8.3
  # Only its pages are used.
  once miniwob 1.1.0 python_set miniwob --no-deps miniwob==1.1.0
fi
