# shellcheck shell=bash
# Messages and Debian packages. Everything prints to standard error, which
# leaves standard output to the program.

# shellcheck disable=SC2034 # the other scripts use them
readonly exit_usage=2 exit_environment=3

say() { printf 'tilemul: %s\n' "$*" >&2; }

# die STATUS MESSAGE
die() {
  say "${*:2}"
  exit "$1"
}

have() { command -v "$1" >/dev/null 2>&1; }

# logged FILE COMMAND...: runs quietly, and shows the end of the log on failure.
logged() {
  local log=$1
  "${@:2}" >>"$log" 2>&1 </dev/null && return
  tail -n 40 "$log" >&2
  die "$exit_environment" "'$2' failed; the whole log is $log"
}

# Installs those of the named Debian packages that are missing. Without the
# right to do so, prints the command and returns 1. Other systems are left
# alone: there CMake names what it cannot find.
install_packages() {
  have apt-get || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *' installed' ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! sudo -n true 2>/dev/null; then
      say "some Debian packages are missing. Install them with:"
      say "  sudo apt-get update && sudo apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo -n)
  fi
  say "installing Debian packages: ${missing[*]}"
  # One unreachable repository fails the update, but seldom the install.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    die "$exit_environment" "apt-get could not install ${missing[*]}"
}
