import json
import os
import subprocess
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

from jaxmod.publish.jupyter import kernel_files
from jaxmod.tree.layout import Layout
from support.command import jaxmod, jaxmod_json
from support.trees import describe


@pytest.fixture(autouse=True)
def jupyter(folder, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(folder / "jupyter"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


def test_a_real_kernel_needs_no_module(real_stack, real_root):
    prefix = real_stack()["prefix"]
    name = jaxmod_json("kernel", "jax/0.4.28-cuda12", "--root", real_root)["name"]
    manager, client = start_new_kernel(
        kernel_name=name,
        env={"PATH": "/usr/bin:/bin", "XLA_FLAGS": "--xla_dump_to=/x", "IPYTHONDIR": os.environ["IPYTHONDIR"]},
    )
    try:
        asked = {"jax": "jax.__file__", "flags": "os.environ['XLA_FLAGS']"}
        reply = client.execute("import jax, os", user_expressions=asked, reply=True, timeout=120)["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = {key: value["data"]["text/plain"].strip("'") for key, value in reply["user_expressions"].items()}
    assert shown["jax"].startswith(prefix)
    assert shown["flags"] == f"--xla_dump_to=/x --xla_gpu_cuda_data_dir={prefix}/cuda"


def test_a_published_kernel_loads_the_sites_cuda_modules(modules, folder):
    entry = describe(folder, "jax/0.4.28-cuda12-site", modules=["cuda/12.4"])
    ((path, text),) = kernel_files(entry, Layout(folder, folder)).items()
    assert path == "jax-0.4.28-cuda12-site/kernel.json"
    command = [*json.loads(text)["argv"][:4], "/usr/bin/env"]
    assert "is gone" in subprocess.run(command, capture_output=True, text=True).stderr
    Path(entry.prefix).mkdir(parents=True)
    (folder / "cuda").mkdir()
    (folder / "cuda/12.4").write_text(
        "#%Module\nsetenv CUDA_HOME /c\nsetenv CUDA_ROOT /c\nprepend-path LD_LIBRARY_PATH /c/lib"
    )
    server = {"PATH": "/usr/bin:/bin", "MODULEPATH": str(folder), "HOME": str(folder)}
    server["LMOD_CMD" if modules.name == "lmod" else "MODULES_CMD"] = modules.program
    lines = subprocess.run(command, env=server, capture_output=True, text=True, check=True).stdout.splitlines()
    wanted = {"CUDA_HOME=/c", f"CUDA_ROOT={entry.prefix}/cuda", f"LD_LIBRARY_PATH={entry.prefix}/cuda/lib:/c/lib"}
    assert wanted <= set(lines)


@pytest.mark.long
def test_a_venvs_kernel_keeps_its_packages_and_takes_no_other_kernels_name(small, index, folder):
    index.add("ipykernel", "6.0", requires=["optax"])
    for place in ("a", "b"):
        jaxmod("venv", folder / place / "env", "--with", "optax")
    index.add("optax", "0.2.0")
    made = jaxmod_json("kernel", env={"VIRTUAL_ENV": str(folder / "a/env")})
    assert (made["name"], made["python"]) == ("env-jax-0.6.2-cpu", str(folder / "a/env/bin/python"))
    assert jaxmod_json("venv", folder / "a/env")["packages"] == {"optax": "0.1.0", "ipykernel": "6.0"}
    assert jaxmod_json("kernel", "a/env", cwd=folder) == made
    assert "another kernel" in jaxmod("kernel", folder / "b/env", status=2).stderr
    jaxmod("kernel", "--venv", folder / "b/env", "--name", "second")
    assert "cannot be the name" in jaxmod("kernel", "--name", "../x", status=2).stderr
    assert "not made by" in jaxmod("kernel", folder, status=2).stderr
