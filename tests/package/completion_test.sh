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
expect "f32,f32 f32,f64" compare --type f32,f
expect openmp --backend = op
expect "" report ""

for command in $(offers ""); do
  help=$("$tilemul" "$command" --help)
  for flag in $(offers "$command" --); do
    for value in $(offers "$command" "$flag" ""); do
      grep -qw -- "$value" <<<"$help" || fail "$command $flag does not take $value"
    done
  done
done
