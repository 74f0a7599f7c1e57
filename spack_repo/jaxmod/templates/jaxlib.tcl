{% extends "modules/modulefile.tcl" %}
{# With `use_view`, CUDA_ROOT is in the view and not in the prefix. #}
{% set root = environment_modifications | selectattr("1.name", "eq", "CUDA_ROOT") | map(attribute="1.value") | first | default(spec.prefix.cuda) %}
{% set flag = "--xla_gpu_cuda_data_dir=" ~ root %}
{% set environment_modifications = environment_modifications | rejectattr("1.value", "in", [flag, root]) | list %}
{% block footer %}
{{ functions }}
set flag {{ "{" ~ flag ~ "}" }}
set root {{ "{" ~ root ~ "}" }}
if {![info exists ModuleTool] || $ModuleTool ne "Modules"} {
  # The procedures above rely on Environment Modules 4.7 or later. Lmod is better served by the Lua file.
  append-path --delim { } XLA_FLAGS $flag
  setenv CUDA_ROOT $root
} elseif {[module-info mode remove]} {
  jaxmod_leave XLA_FLAGS [jaxmod_without [jaxmod_get XLA_FLAGS] $flag]
  jaxmod_restore CUDA_ROOT $root
} else {
  jaxmod_add_flag XLA_FLAGS $flag
  jaxmod_set CUDA_ROOT $root
}
{% endblock %}
