# During a swap, a variable that the unload has unset is still there, but empty.
proc jaxmod_get {name} {
  if {[info exists ::env($name)]} {return $::env($name)}
  return ""
}

# On unload, setenv unsets a variable, and unsetenv with a value sets it.
proc jaxmod_leave {name value} {
  if {$value eq ""} {setenv $name ""} else {unsetenv $name $value}
}

# pushenv would lose the old value on a swap.
proc jaxmod_set {name value} {
  if {[jaxmod_get $name] ne "" && [module-info mode load]} {setenv JAXMOD_SAVED_$name [jaxmod_get $name]}
  setenv $name $value
}

# With `own`, a value that another module has set or taken away since stays as it is.
proc jaxmod_restore {name {own ""}} {
  if {$own eq "" || [jaxmod_get $name] eq $own} {jaxmod_leave $name [jaxmod_get JAXMOD_SAVED_$name]}
  jaxmod_leave JAXMOD_SAVED_$name ""
}

proc jaxmod_add_flag {name flag} {
  set value [jaxmod_get $name]
  if {![module-info mode load]} {
    # This is what `module show` prints.
    append-path -d " " $name $flag
  } elseif {[regexp {^\s*[^\s-]} $value]} {
    # XLA takes such a value for the name of a file, and would abort if a flag followed it.
    puts stderr "$name names a file, so it is left alone. Add this to the file: $flag"
  } elseif {$value eq ""} {
    setenv $name $flag
  } else {
    setenv $name "$value $flag"
  }
}

proc jaxmod_without {value flag} {
  set value " $value "
  set first [string last " $flag " $value]
  if {$first >= 0} {set value [string replace $value $first [expr {$first + [string length $flag]}]]}
  return [string range $value 1 end-1]
}
