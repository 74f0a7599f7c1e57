# Prints the commands that keep track of what `activate` changes, for sh, fish or csh. Modules come and go while a venv
# is active, so `deactivate` cannot restore old values: it takes out only what is the venv's.
#
# SHELL remember KIND:NAME...            before the changes
# SHELL note KIND NAME DIRECTORY...      after them
# SHELL undo
#
# JAXMOD_VENV_STEPS    each step as KIND:NAME, where KIND is SET, FLAG, PREPEND or APPEND
# JAXMOD_VENV_KIND_X   the value that the venv gave X, or what it added to X
# JAXMOD_VENV_OLD_X    X before the venv
# JAXMOD_VENV_BASE_X   X before both the venv and the module of a stack
# JAXMOD_VENV_OVER     the record of the module that was loaded before the venv
shell=$1
shift
set -f

get() { eval "value=\${$1-} is_set=\${$1+yes}"; }

put() {
  export "$1=$2"
  case $shell in
    sh) printf "export %s='" "$1" ;;
    fish) printf "set -gx %s '" "$1" ;;
    csh) printf "setenv %s '" "$1" ;;
  esac
  case $2 in
    *[\'\\!]*) printf %s "$2" | command -p sed "s/['\\!]/'\\\\&'/g" ;;
    *) printf %s "$2" ;;
  esac
  echo "';"
}

forget() {
  get "$1"
  [ -n "$is_set" ] || return 0
  unset "$1"
  case $shell in
    sh) echo "unset $1;" ;;
    fish) echo "set -e $1;" ;;
    csh) echo "unsetenv $1;" ;;
  esac
}

copy() {
  get "$1"
  if [ -n "$is_set" ]; then put "$2" "$value"; else forget "$2"; fi
}

contains() { case $1 in *"$2"*) true ;; *) false ;; esac; }
module_took() { contains " ${JAXMOD_UNDO_JAX-} " " $1 "; }

# $list has the separator at both ends.
drop_first() { if contains "$list" "$1$2$1"; then list=${list%%"$1$2$1"*}$1${list#*"$1$2$1"}; fi; }
drop_last() { if contains "$list" "$1$2$1"; then list=${list%"$1$2$1"*}$1${list##*"$1$2$1"}; fi; }

put_list() {
  list=${list#?}
  list=${list%?}
  get "JAXMOD_VENV_OLD_$name"
  if [ -n "$list" ] || { [ -n "$is_set" ] && [ -z "$value" ]; }; then put "$name" "$list"; else forget "$name"; fi
}

note_value() {
  put "JAXMOD_VENV_SET_$name" "$new"
  if module_took "set:$name:"; then
    # An unload of the module then leaves the venv's value in place.
    copy "JAXMOD_SAVED_$name" "JAXMOD_VENV_BASE_$name"
    put "JAXMOD_SAVED_$name" "$new"
  else
    copy "JAXMOD_VENV_OLD_$name" "JAXMOD_VENV_BASE_$name"
  fi
}

# A directory must not be listed twice: Lmod would count two references, and leave it behind on unload.
note_directory() {
  list=:$new:
  if [ "$kind" = APPEND ] && contains ":$old:" ":$directory:"; then
    # The Python's own module may have added this directory, so deactivate must not remove it.
    drop_last : "$directory"
    put_list
    return
  fi
  if module_took "prepend:$name:$directory"; then
    # On PATH, the venv's bin is in front already. In other variables, the stack's directory must stay in front.
    if [ "$name" = PATH ]; then drop_first : "$directory"; else drop_last : "$directory"; fi
    put_list
  fi
  get "JAXMOD_VENV_${kind}_$name"
  put "JAXMOD_VENV_${kind}_$name" "$directory${value:+:$value}"
}

note() {
  while [ $# -gt 0 ]; do
    kind=$1 name=$2 directory=$3
    shift 3
    get "JAXMOD_VENV_OLD_$name"; old=$value
    get "$name"; new=$value
    case $kind in
      SET) note_value ;;
      FLAG) put "JAXMOD_VENV_FLAG_$name" "${new#"$old"}" ;;
      *) note_directory ;;
    esac
  done
}

# A value that the user or another module has set since stays as it is.
undo_value() {
  if module_took "set:$name:"; then
    get "JAXMOD_SAVED_$name"
    [ "$value" = "$own" ] || return 0
    copy "JAXMOD_VENV_BASE_$name" "JAXMOD_SAVED_$name"
    if [ "$now" = "$own" ] && [ "$JAXMOD_UNDO_JAX" = "${JAXMOD_VENV_OVER-}" ]; then
      copy "JAXMOD_VENV_OLD_$name" "$name"
    fi
  elif [ "$now" = "$own" ]; then
    copy "JAXMOD_VENV_BASE_$name" "$name"
  fi
}

undo_flags() {
  list=" $now "
  for flag in $own; do drop_last ' ' "$flag"; done
  put_list
}

# The stack's module adds the same directories as the venv. Keep those that the loaded module still needs.
undo_directories() {
  list=:$now:
  IFS=:
  for directory in $own; do
    module_took "$1:$name:$directory" || drop_first : "$directory"
  done
  unset IFS
  put_list
}

undo() {
  for step in ${JAXMOD_VENV_STEPS-}; do
    kind=${step%:*} name=${step#*:}
    get "$name"; now=$value
    get "JAXMOD_VENV_${kind}_$name"; own=$value
    [ -n "$own" ] || continue
    case $kind in
      SET) undo_value ;;
      FLAG) undo_flags ;;
      PREPEND) undo_directories prepend ;;
      APPEND) undo_directories append ;;
    esac
  done
  for step in ${JAXMOD_VENV_STEPS-}; do
    for part in "${step%:*}" OLD BASE; do forget "JAXMOD_VENV_${part}_${step#*:}"; done
  done
  forget JAXMOD_VENV_STEPS
  forget JAXMOD_VENV_OVER
}

remember() {
  put JAXMOD_VENV_STEPS "$*"
  copy JAXMOD_UNDO_JAX JAXMOD_VENV_OVER
  for step; do copy "${step#*:}" "JAXMOD_VENV_OLD_${step#*:}"; done
}

"$@"
echo 'true;'
