"""A node class's network: the plugin on a login node, and what NCCL chose in a job. Both are stand-ins."""

import os
import re
import sys
from pathlib import Path

import pytest

from jaxmod import api
from jaxmod.base.files import write_file
from jaxmod.base.pythons import Interpreter
from jaxmod.base.versions import Version
from jaxmod.doctor.faults import network_faults
from jaxmod.environment.operations import PREPEND, Environment, Operation
from jaxmod.gpus import toolkit as nccl
from jaxmod.gpus.toolkit import Toolkit
from jaxmod.match.names import stored_name
from jaxmod.tree.receipt import Receipt, read_receipt
from jaxmod.verify.here import chosen_network, network_checks
from support.stand_ins import library

OFI = "AWS Libfabric"
PLUGIN = 'const char *ncclNetPlugin_v{} = "AWS Libfabric";'


@pytest.fixture
def check(folder):
    write_file(folder / "libnccl.so.2", b"\0ncclNetPlugin_v8\0ncclNetPlugin_v9\0")
    (folder / "bin").mkdir()
    (folder / "bin/python").symlink_to(os.path.realpath(sys.executable))
    toolkit = Toolkit("wheels", {"lib/libnccl.so.2": str(folder / "libnccl.so.2")})
    python = Interpreter("", Version("3.11.0"))
    environment = Environment((Operation(PREPEND, "LD_LIBRARY_PATH", str(folder / "ofi")),))

    def run(network=OFI, version="2.27.5", local="", **environ):
        name, versions = stored_name("jax/0.4.13-cuda12" if local else "jax/0.6.2-cuda12"), {"nccl": version}
        packages = {"jaxlib": str(name.version)}
        receipt = Receipt(name, folder, packages, python, "x86_64", versions, toolkit, local)
        (found,) = network_checks(receipt, environment, environ, {"h100": network})
        return f"{found.status}: {found.detail}"

    return run


@pytest.mark.parametrize(
    ("interface", "linked", "present", "result"),
    [
        (9, "libcudart.so.12", True, "passed: .*loads, has interface 9, and is built for CUDA 12"),
        (8, "libfabric.so.1", True, "passed: .*does not say which CUDA"),
        (9, "libcuda.so.1", False, "skipped: .*needs the driver to load"),
        (9, "libcudart.so.11.0", True, "failed: .*is built for CUDA 11, and the stack has CUDA 12"),
        (9, "libfabric-absent.so.1", False, "failed: .*does not load: libfabric-absent.so.1"),
        (5, "libcudart.so.12", True, "failed: .*exports interface 5, but this NCCL needs 8 or 9"),
        ("x", "libcudart.so.12", True, "failed: .*exports no network interface"),
    ],
)
def test_each_state_of_the_plugin(check, folder, interface, linked, present, result):
    if linked == "libcuda.so.1" and os.path.exists("/dev/nvidiactl"):
        pytest.skip("this machine has a GPU")
    needed = library(folder / "ofi" / linked, "", f"-Wl,-soname,{linked}")
    library(folder / "ofi/libnccl-net.so", PLUGIN.format(interface), "-Wl,--no-as-needed", needed)
    if not present:
        needed.unlink()
    assert re.match(result, check())


def test_the_plugin_is_found_as_nccl_finds_it(check, folder):
    library(folder / "ofi/libnccl-net-ofi.so", PLUGIN.format(9))
    assert check().startswith("failed: NCCL finds no libnccl-net.so")
    assert check(NCCL_NET_PLUGIN="ofi").startswith("passed")
    assert "NCCL_NET_PLUGIN is none" in check(NCCL_NET_PLUGIN="none")
    assert check(NCCL_NET_PLUGIN="ofi", NCCL_NET="Socket").startswith("failed: NCCL_NET is Socket")
    assert check("Socket").startswith("passed")


def test_an_old_nccl_takes_no_path_for_its_plugin(check, folder):
    path = str(library(folder / "elsewhere/libnccl-net.so", PLUGIN.format(9)))
    assert check(NCCL_NET_PLUGIN=path, version="2.21.5").startswith("passed")
    assert check(NCCL_NET_PLUGIN=path, version="2.20.5").startswith("failed: NCCL finds no libnccl-net-/")


def test_an_old_jaxlib_has_nccl_built_in(check, folder):
    write_file(folder / "lib/python3.11/site-packages/jaxlib/xla_extension.so", b"\0ncclNetPlugin_v6\0")
    library(folder / "ofi/libnccl-net.so", PLUGIN.format(6))
    assert check(local="cuda12.cudnn89").startswith("passed")
    assert "this NCCL needs 8 or 9" in check()


def test_the_interfaces_of_a_real_nccl(real_stack):
    receipt = read_receipt(Path(real_stack()["prefix"]))
    assert nccl.accepted_interfaces(receipt.toolkit.files["lib/libnccl.so.2"]) == {5, 6, 7, 8}


@pytest.mark.parametrize(
    ("chosen", "declared", "nodes", "status"),
    [
        (["Libfabric", "Libfabric"], OFI, 2, "passed"),
        (["AWS Libfabric", "Socket"], OFI, 2, "failed"),
        (["IBext_v8", "IB"], "IB", 2, "passed"),
        (["Socket"], "IB", 1, "failed"),
        ([], "IB", 2, "failed"),
        (["IB"], "IB", 1, "skipped"),
        (["Socket"], None, 2, "skipped"),
    ],
)
def test_a_job_must_use_the_declared_network(chosen, declared, nodes, status):
    found = chosen_network([f"n1:7:7 [0] NCCL INFO Using network {name}\nmore" for name in chosen], declared, nodes)
    assert found.status == status
    assert all(name in found.detail for name in chosen)


def test_doctor_and_explain_name_a_fall_back_to_sockets(folder):
    def faults(**environ):
        return [(each.id, each.command) for each in network_faults([], environ, folder)]

    assert faults(NCCL_NET="Socket") == []
    write_file(folder / "sys/class/cxi/cxi0", "")
    assert faults() == [("nccl-sockets", "")]
    with_plugin = {"LD_LIBRARY_PATH": str(library(folder / "libnccl-net.so", "").parent)}
    assert faults(**with_plugin) == []
    assert faults(**with_plugin, NCCL_NET="Socket") == [("nccl-sockets", "unset NCCL_NET")]
    assert [each.id for each in api.explain("n1:7:7 [0] NCCL INFO Using network Socket\n")] == ["nccl-sockets"]
