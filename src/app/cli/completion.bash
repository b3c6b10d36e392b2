# shellcheck shell=bash
# Bash completion for tilemul. Commands, flags and their values come from the program's --help.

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
  elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    choices=$("$program" --help 2>/dev/null |
      sed -nE '/^S(ubcommands|UBCOMMANDS):/,/^$/s/^  ([a-z]+) .*/\1/p')
    ((COMP_CWORD > 1)) || choices+=" help"
  else
    [[ $flag =~ ^--[a-z-]+$ ]] || flag=--
    # The help shows a flag's choices as in "--op LIST:{gemm,aat}".
    choices=$("$program" "$command" --help 2>/dev/null |
      sed -nE "s/^ +$flag +[A-Z]+:[{]([^}]*)[}].*/\1/p" | tr , ' ')
    listed=${word%"${word##*,}"} # the items of a list before the last
  fi
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word#"$listed"}")
}

complete -o default -F _tilemul tilemul
