# shellcheck shell=bash disable=SC2154
# The first release, built from this repository's history. The upgrade test starts from an install that it makes.
released=a9283f1
build_released() {
  local folder=$tools/released
  rm -rf "$folder"
  mkdir -p "$folder/source" "$folder/bin"
  git -C "$here/../.." archive $released | tar -x -C "$folder/source"
  (cd "$folder/source" && cargo build -q --locked --bins --target-dir target)
  find "$folder/source/target/debug" -maxdepth 1 -type f -name 'aus*' -perm -u+x -exec cp {} "$folder/bin/" \;
  cp "$folder/source/config/manifest.json" "$folder/"
  rm -rf "$folder/source"
}
if git -C "$here" cat-file -e "$released^{commit}" 2>/dev/null; then
  once released $released build_released
else
  echo "Commit $released is not in this clone, so the upgrade test will fail. Run \`git fetch --unshallow\`." >&2
fi
