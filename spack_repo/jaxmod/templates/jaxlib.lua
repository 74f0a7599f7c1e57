{% extends "modules/modulefile.lua" %}
{# With `use_view`, CUDA_ROOT is in the view and not in the prefix. #}
{% set root = environment_modifications | selectattr("1.name", "eq", "CUDA_ROOT") | map(attribute="1.value") | first | default(spec.prefix.cuda) %}
{% set flag = "--xla_gpu_cuda_data_dir=" ~ root %}
{% set libraries = environment_modifications | selectattr("1.value", "eq", root ~ "/lib") | list %}
{% set environment_modifications = environment_modifications | rejectattr("1.value", "in", [flag, root, root ~ "/lib"]) | list %}
{% block footer %}
{{ functions }}
local root, flag = "{{ root }}", "{{ flag }}"
{% if libraries %}
-- The priority keeps this directory first when a cuda module is loaded later.
prepend_path({"LD_LIBRARY_PATH", root .. "/lib", priority = 100})
{% endif %}
if mode() == "unload" then
  remove_flag("XLA_FLAGS", flag)
  restore("CUDA_ROOT", root)
else
  add_flag("XLA_FLAGS", flag)
  set("CUDA_ROOT", root)
end
{% endblock %}
