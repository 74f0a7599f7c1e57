"""py-jaxlib's modulefiles in the real module systems. A small template stands in for Spack's own, which they extend."""

from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest

from jaxmod.base.files import write_file
from support.shells import users_part

TEMPLATES = Path(__file__).parents[2] / "spack_repo/jaxmod/templates"
FLAGS = "--xla_dump_to=gs://bucket/a --xla_dump_to=gs://bucket/a"
OWN = "/store/jaxlib/cuda"
_LOOP = "{% for kind, change in environment_modifications %}\nLINE\n{% endfor %}\n{% block footer %}{% endblock %}"
_OF_SPACK = {
    "modules/modulefile.lua": _LOOP.replace("LINE", 'prepend_path("{{ change.name }}", "{{ change.value }}")'),
    "modules/modulefile.tcl": "#%Module\n" + _LOOP.replace("LINE", "prepend-path {{ change.name }} {{ change.value }}"),
}


def use(modules, folder, root=OWN):
    """The line that finds py-jaxlib/1, and cuda/11 and cuda/12."""
    kind = "lua" if modules.name == "lmod" else "tcl"
    changes = {"XLA_FLAGS": f"--xla_gpu_cuda_data_dir={root}", "CUDA_ROOT": root, "LD_LIBRARY_PATH": f"{root}/lib"}
    template = jinja2.Environment(loader=jinja2.DictLoader(_OF_SPACK), trim_blocks=True).from_string(
        (TEMPLATES / f"jaxlib.{kind}").read_text(), {"functions": (TEMPLATES / f"functions.{kind}").read_text()}
    )
    text = template.render(
        spec=SimpleNamespace(prefix=SimpleNamespace(cuda=OWN)),
        environment_modifications=[("", SimpleNamespace(name=name, value=value)) for name, value in changes.items()],
    )
    write_file(folder / "py-jaxlib" / ("1.lua" if kind == "lua" else "1"), text)
    for version in ("11", "12"):
        lines = f"#%Module\nsetenv CUDA_ROOT /{version}\nprepend-path LD_LIBRARY_PATH /{version}/lib\n"
        write_file(folder / "cuda" / version, lines)
    return f"module use {folder}"


@pytest.mark.parametrize("root", [OWN, "/env/view/cuda"])
def test_a_load_and_an_unload_keep_what_the_user_had(modules, folder, root):
    steps = ("snapshot", "module load py-jaxlib", "snapshot", "module unload py-jaxlib", "snapshot")
    env = {"XLA_FLAGS": FLAGS, "CUDA_ROOT": "/sw/cuda", "LD_LIBRARY_PATH": "/sw/lib"}
    before, loaded, after = modules.run(use(modules, folder, root), *steps, env=env).snapshots
    assert loaded["XLA_FLAGS"] == f"{FLAGS} --xla_gpu_cuda_data_dir={root}"
    assert (loaded["CUDA_ROOT"], loaded["LD_LIBRARY_PATH"]) == (root, f"{root}/lib:/sw/lib")
    assert users_part(after) == users_part(before)


@pytest.mark.parametrize(
    ("steps", "roots"),
    [
        (
            ["load cuda/11", "load py-jaxlib", "unload py-jaxlib", "unload cuda", "load py-jaxlib", "unload py-jaxlib"],
            ["/11", OWN, "/11", None, OWN, None],
        ),
        (["load cuda/11", "load py-jaxlib", "unload cuda", "unload py-jaxlib"], ["/11", OWN, None, None]),
        (["load py-jaxlib", "load cuda/12", "unload py-jaxlib", "unload cuda"], [OWN, "/12", "/12", None]),
    ],
)
def test_no_stale_cuda_root_comes_back(modules, folder, steps, roots):
    lines = [line for step in steps for line in (f"module {step}", "snapshot")]
    snapshots = modules.run(use(modules, folder), *lines).snapshots
    assert [each.get("CUDA_ROOT") for each in snapshots] == roots
    assert "JAXMOD_SAVED_CUDA_ROOT" not in snapshots[-1]
