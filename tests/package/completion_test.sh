#!/usr/bin/env bash
# completion_test.sh PREFIX: the installed completion agrees with the installed program.
set -euo pipefail
tilemul=$1/bin/tilemul
# shellcheck source=src/app/cli/completion.bash
source "$1/share/bash-completion/completions/tilemul"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# offers WORD...: what completing the last word gives.
offers() {
  COMP_WORDS=("$tilemul" "$@")
  COMP_CWORD=$#
  _tilemul "$tilemul" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

# expect OFFERS WORD...
expect() { [[ $(offers "${@:2}") == "$1" ]] || fail "'${*:2}' gives '$(offers "${@:2}")'"; }

expect soak so
expect --version --vers
expect --size --si
expect --duration soak --du
expect --output report --o
expect "f32,f32 f32,f64 f32,f16" compare --type f32,f
expect openmp --backend = op
expect "" report ""
expect "" compare --size ""
expect "f32 f64 cf32 cf64" distributed --type ""
expect "three-way" --preset th
expect kokkosblas --kernel k
expect "" multiply --kernel k

# For a wrong value the program lists those that it takes, and completion must offer just those.
for words in "compare --"{op,kernel,type,layout,trans,init,preset,backend} \
  "aat a --"{kernel,type,backend} "multiply a b --"{kernel,type,backend} "soak --"{type,backend}; do
  read -ra line <<<"$words"
  taken=$("$tilemul" "${line[@]}" wrong 2>&1 | sed -E 's/.*(one of|which has) //; s/,//g') || true
  expect "$taken" "${line[@]}" ""
done
