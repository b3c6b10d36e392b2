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
    "cblas_dgemm cblas_dsyrk cblas_sgemm cblas_ssyrk dgemm_ dsyrk_ sgemm_ ssyrk_"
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

# netlib TESTER ROUTINE_PREFIX SAMPLE_INPUT PACKAGED_INPUT PASSES
netlib() {
  require_preloading
  local tester input=${TILEMUL_SAMPLES:-}/netlib/$3
  tester=$(compgen -G "/usr/lib/*/blas/$1") || skip "libblas-test is not installed"
  if [[ ! -f $input ]]; then
    echo "sizes above 9 are skipped: TILEMUL_SAMPLES has no netlib/$3"
    input=${tester%/*}/$4
  fi
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  # The testers exit with 0 whatever they find. Those for CBLAS need the reference beside them.
  LD_LIBRARY_PATH=${tester%/*} LD_PRELOAD=$library TILEMUL_VERBOSE=1 "$tester" <"$input" >stdout.out 2>log
  cat ./*.out
  expect_equal "passes" "$(cat ./*.out | grep -ciE "$2(gemm|syrk) +PASSED")" "$5"
  expect_equal "complaints" "$(cat ./*.out | grep -cE '\*{5}')" 0
  expect_equal "routines that reached tilemul" "$(cut -d ' ' -f 2 log | sort -u | xargs)" "$2gemm $2syrk"
}

case $2 in
exports | preload | numpy) "$2" ;;
xblat3s) netlib "$2" s s.in sblat3.in 4 ;;
xblat3d) netlib "$2" d d.in dblat3.in 4 ;;
xscblat3) netlib "$2" cblas_s sc.in sin3 6 ;;
xdcblat3) netlib "$2" cblas_d dc.in din3 6 ;;
*) echo "there is no check named '$2'" && exit 2 ;;
esac
