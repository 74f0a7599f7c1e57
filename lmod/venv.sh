# What a venv's `activate` adds to switch.sh. jaxmod sets $_venv to the path that the venv had when this was written.

# $1 is the path of the script that is being sourced. dash and csh do not tell it, but they keep the file open, and they
# are this process's parent or a little further up.
check_place() {
  [ "${1%/*}" -ef "$_venv/bin" ] && [ ! -L "$1" ] && return
  _found= _process=$PPID
  if [ -z "$1" ]; then
    for _ in 1 2 3; do
      set +f; set -- "$@" /proc/"$_process"/fd/*; set -f
      _process=$(command -p sed -n 's/^PPid:\s*//p' "/proc/$_process/status" 2>/dev/null)
    done
  fi
  _scripts=$(command -p readlink -f -- "$@")
  IFS=$'\n'
  for _script in $_scripts; do
    _place=${_script%/bin/activate*}
    [ -e "$_place/jaxmod.json" ] || continue
    [ "$_place" -ef "$_venv" ] && { _found=; break; }
    _found=$_place
  done
  unset IFS
  [ -z "$_found" ] || fail "This venv was moved or copied from $_venv. To repair it: jaxmod venv $(quoted "$_found")"
  [ -d "$_venv" ] || fail "This venv was moved from $_venv. To repair it, run \`jaxmod venv\` with its new path."
}

# Leaves the operations for `activate` in JAXMOD_VENV_NEXT. Nothing else changes, so a refusal does no harm.
choose() {
  check_place "$@"
  [ -e "$_venv/bin/python" ] || fail "The Python of this venv, $(command -p readlink "$_venv/bin/python"), is gone." \
    "To repair it: jaxmod venv $(quoted "$_venv")"
  # Python cannot start on a login node of another architecture. The venv's own build is taken there.
  if [ "$(command -p uname -m)" = "$_arch" ]; then
    _operations=$(
      [ -z "$_libraries" ] || export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$_libraries"
      exec "$_venv/bin/python" -ISc "$_chooser" "$_packages"
    ) || exit
  fi
  put JAXMOD_VENV_NEXT "$_operations $_own_operations"
}

activate() {
  eval "set -- $JAXMOD_VENV_NEXT"
  forget JAXMOD_VENV_NEXT
  enter "$@"
}
