#!/usr/bin/env bash
# Judges the library from outside: outside_test.sh LIBRARY exports|preload|numpy|TESTER,
# where TESTER is one of Netlib's in Debian's libblas-test.
set -euo pipefail
library=$(readlink -f "$1")
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

skip() {
  echo "skipped: $1"
  exit 77
}

expect_equal() {
  [[ $2 == "$3" ]] || {
    echo "$1: expected '$3', but found '$2'"
    exit 1
  }
}

require_preloading() {
  [[ $(ldd "$library") != *libasan* ]] || skip "a sanitized library cannot be preloaded"
}

exports() {
  expect_equal "the exported symbols" \
    "$(nm --dynamic --defined-only --format=just-symbols "$library" | sort | xargs)" \
    "$(printf '%s\n' {s,d,c,z}{gemm,syrk}_ {c,z}herk_ cblas_{s,d,c,z}{gemm,syrk} cblas_{c,z}herk | sort | xargs)"
}

# Shells and other programs that never multiply must not notice the library.
preload() {
  require_preloading
  (($(nproc) > 1)) || skip "there is one CPU, so binding would not show"
  local cpus=(sh -c 'grep Cpus_allowed_list /proc/self/status')
  expect_equal "the CPUs of a script's child" \
    "$(OMP_PROC_BIND=true LD_PRELOAD=$library env "${cpus[@]}")" "$("${cpus[@]}")"
}

numpy() {
  require_preloading
  /usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"
  LD_PRELOAD=$library TILEMUL_VERBOSE=1 /usr/bin/python3 "$here/numpy_test.py"
}

# netlib TESTER ROUTINE_PREFIX PACKAGED_INPUT PASSES_EACH ROUTINE...
netlib() {
  require_preloading
  local tester routines=("${@:5}") pattern
  tester=$(compgen -G "/usr/lib/*/blas/$1") || skip "libblas-test is not installed"
  pattern=$(IFS='|' && echo "$2(${routines[*]})")
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  # The packaged input, with sizes up to the testers' limit, and only our routines.
  sed -E -e '/NUMBER OF VALUES OF N/s/^[0-9]+/9/' -e 's/^[0-9 ]+ {2}VALUES OF N/0 1 2 7 16 31 33 64 65/' \
    -e "/PUT F FOR NO TEST/{/^$pattern /I!d}" "${tester%/*}/$3" >input
  # The testers exit with 0 whatever they find. Those for CBLAS need the reference beside them.
  LD_LIBRARY_PATH=${tester%/*} LD_PRELOAD=$library TILEMUL_VERBOSE=1 "$tester" <input >stdout.out 2>log
  cat ./*.out
  expect_equal "passes" "$(cat ./*.out | grep -ciE "$pattern +PASSED")" $(($4 * ${#routines[@]}))
  expect_equal "complaints" "$(cat ./*.out | grep -cE '\*{5}')" 0
  expect_equal "routines that reached tilemul" "$(cut -d ' ' -f 2 log | sort -u | xargs)" "${routines[*]/#/$2}"
}

case $2 in
exports | preload | numpy) "$2" ;;
xblat3[sd]) netlib "$2" "${2: -1}" "${2: -1}blat3.in" 2 gemm syrk ;;
xblat3[cz]) netlib "$2" "${2: -1}" "${2: -1}blat3.in" 2 gemm herk syrk ;;
x[sd]cblat3) netlib "$2" "cblas_${2:1:1}" "${2:1:1}in3" 3 gemm syrk ;;
x[cz]cblat3) netlib "$2" "cblas_${2:1:1}" "${2:1:1}in3" 3 gemm herk syrk ;;
*) echo "there is no check named '$2'" && exit 2 ;;
esac
