# shellcheck shell=bash
# The programs whose output bench/loop compresses. The tests need none of them.
if [ "${AUS_BENCH_LOOP:-}" = 1 ]; then
  debian build-essential golang-go maven default-jdk-headless junit4 libmaven-compiler-plugin-java \
    libmaven-resources-plugin-java libsurefire-java cmake ninja-build ruby ruby-minitest libgtest-dev wget
  once pytest 8 python_set pytest 'pytest==8.*' tqdm setuptools wheel
  once services 1 conda services redis-server
fi
