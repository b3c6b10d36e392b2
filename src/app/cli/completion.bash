# shellcheck shell=bash
# Bash completion for tilemul. Commands and flags come from the program's own --help.

# _tilemul_values COMMAND FLAG: what the flag takes, if that is one of a few words.
_tilemul_values() {
  case $1:$2 in
  *:--op) echo gemm aat ;;
  *:--backend) echo cuda openmp serial ;;
  compare:--kernel) echo naive tiled blocked tuned split kokkosblas ;;
  *:--kernel) echo naive tiled blocked tuned split ;;
  distributed:--type) echo f32 f64 ;;
  *:--type) echo f32 f64 i32 ;;
  *:--layout) echo row col mixed strided ;;
  *:--trans) echo NN NT TN TT ;;
  *:--init) echo random constant ;;
  *:--preset) echo three-way cpu-vs-gpu aat-tiling cache-blocks doubling ;;
  esac
}

_tilemul() {
  local program=${1/#\~/$HOME} word=$2 flag=$3 command=${COMP_WORDS[1]} choices listed=
  [[ $command != -* ]] || command=compare
  # Bash splits --flag=value into three words.
  [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word != = ]] || word=

  if [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null |
      sed -nE 's/^ {1,10}(-[a-z], ?)?(--[a-z][a-z-]*).*/\2/p')
    ((COMP_CWORD > 1)) || choices+=" --version"
  elif ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null |
      sed -nE '/^S(ubcommands|UBCOMMANDS):/,/^$/s/^  ([a-z]+) .*/\1/p')
  else
    choices=$(_tilemul_values "$command" "$flag")
    listed=${word%"${word##*,}"} # the items of a list before the last
  fi
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word#"$listed"}")
}

complete -o default -F _tilemul tilemul
