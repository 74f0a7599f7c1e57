import os
import shutil

import pytest

from jaxmod.base.errors import JaxmodError, Refusal
from jaxmod.gpus.toolkit import LIBDEVICE, stamp_of
from jaxmod.toolkits.scan import site_toolkit
from support.toolkits import cuda_skeleton, cudnn_skeleton, library, put

MACHINE = os.uname().machine


def runfile(folder):
    cuda_skeleton(folder, lib=f"targets/{MACHINE}-linux/lib")
    (folder / "lib64").symlink_to(f"targets/{MACHINE}-linux/lib")
    return {"CUDA_HOME": folder}


def spack(folder):
    runfile(folder)
    return {"CMAKE_PREFIX_PATH": f"{folder}/."}


def easybuild(folder):
    runfile(folder)
    put(folder / "stubs/lib64/libcublas.so.12")
    return {"LIBRARY_PATH": f"{folder}/stubs/lib64", "EBROOTCUDA": folder}


def conda(folder):
    cuda_skeleton(folder, lib="lib", cupti="lib", note=False)
    for name in ("stdc++", "cuda", "curl"):
        library(folder / "lib", name, "1.0.0")
    return {"LD_LIBRARY_PATH": f"{folder}/lib"}


def hpc_sdk(folder):
    for version in ("11.8", "12.4", "12.9"):
        cuda_skeleton(folder / f"cuda/{version}", f"{version}.1", math=folder / f"math_libs/{version}/lib64")
        library(folder / f"comm_libs/{version}/nccl/lib", "nccl", "2.18.5")
    for part, inner in (("cuda", "bin"), ("cuda", "lib64"), ("math_libs", "lib64")):
        (folder / part / inner).symlink_to(f"12.4/{inner}")
    return {"NVHPC_ROOT": folder, "LD_LIBRARY_PATH": f"{folder}/cuda/lib64:{folder}/math_libs/lib64"}


@pytest.mark.parametrize("layout", [runfile, spack, easybuild, conda, hpc_sdk])
def test_each_layout_by_prefix_and_by_module(catalog, site, monkeypatch, layout):
    cuda, cudnn = site.folder / "toolkit", cudnn_skeleton(site.folder / "dnn")
    site.add("cuda/1", variables=layout(cuda))
    site.add("cudnn/1", cudnn)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    for toolkit in (
        site_toolkit(catalog, [], [str(cuda), str(cudnn)]),
        site_toolkit(catalog, ["cuda/1", "cudnn/1"], []),
    ):
        assert toolkit.versions["cuda"] == ("12.4.127" if layout is conda else "12.4.1")
        assert (toolkit.versions["cudnn"], toolkit.versions["cublas"]) == ("8.9.7", "12.4.5.8")
        wanted = {"bin/ptxas", LIBDEVICE, "lib/libcupti.so.12", "lib/libcublasLt.so.12", "lib/libcudnn_ops_infer.so.8"}
        assert wanted <= set(toolkit.files)
        assert not {"lib/libcuda.so", "lib/libcuda.so.1", "lib/libstdc++.so.1", "lib/libcurl.so.1"} & set(toolkit.files)
        assert all(path.startswith(str(site.folder)) and "stubs" not in path for path in toolkit.files.values())
        assert toolkit.stamp == stamp_of(toolkit.files)


@pytest.fixture
def pair(folder):
    return [str(cuda_skeleton(folder / "toolkit")), str(cudnn_skeleton(folder / "dnn"))]


def test_one_version_of_an_sdk_takes_its_own_math_libraries(catalog, folder, pair):
    hpc_sdk(folder / "sdk")
    toolkit = site_toolkit(catalog, [], [f"{folder}/sdk/cuda/12.9", pair[1]])
    assert toolkit.files["lib/libcublas.so.12"] == f"{folder}/sdk/math_libs/12.9/lib64/libcublas.so.12"
    assert toolkit.versions["nccl"] == "2.18.5"


def test_cudnn_comes_whole_from_its_own_prefix_and_cublas_from_the_toolkit(catalog, folder, pair):
    cudnn_skeleton(folder / "toolkit", "9.1.0", "lib64")
    library(folder / "dnn/lib", "cublas", "12.9.1.4")
    for order in (pair, pair[::-1]):
        toolkit = site_toolkit(catalog, [], order)
        assert (toolkit.versions["cudnn"], toolkit.versions["cublas"]) == ("8.9.7", "12.4.5.8")
        assert "lib/libcudnn_graph.so.9" not in toolkit.files


def test_versions_come_from_headers_where_file_names_do_not_say(catalog, folder, pair):
    for path in [*folder.glob("dnn/lib/*"), *folder.glob("toolkit/lib64/libcudart*"), folder / "toolkit/version.json"]:
        path.unlink()
    put(folder / "dnn/cuda/lib64/libcudnn.so.8")
    put(
        folder / "dnn/cuda/include/cudnn_version.h",
        "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 2\n#define CUDNN_PATCHLEVEL 4",
    )
    put(folder / "toolkit/lib64/libcudart.so.12")
    assert site_toolkit(catalog, [], pair).versions["cuda"] == "12.4.131"
    put(folder / "toolkit/include/cuda_runtime_api.h", "#define CUDART_VERSION  12030\n")
    versions = site_toolkit(catalog, [], pair).versions
    assert (versions["cuda"], versions["ptxas"], versions["cudnn"]) == ("12.3", "12.4.131", "8.2.4")


@pytest.mark.parametrize("note", ['{"cuda": {"version": "11.8.0"}}', "{", '{"cuda": {"version": 12}}', "[]"])
def test_a_stale_or_damaged_version_json_loses_to_the_library(catalog, folder, pair, note):
    put(folder / "toolkit/version.json", note)
    assert site_toolkit(catalog, [], pair).versions["cuda"] == "12.4.127"


@pytest.mark.parametrize(
    ("gone", "title"),
    [("toolkit/nvvm", "libdevice"), ("toolkit/extras", "CUPTI"), ("toolkit/bin", "ptxas"), ("toolkit/lib64", "cuBLAS")],
)
def test_what_is_lacking_is_named(catalog, folder, pair, gone, title):
    shutil.rmtree(folder / gone)
    with pytest.raises(Refusal, match=f"lacks .*{title}"):
        site_toolkit(catalog, [], pair)


def test_a_dangling_link_is_no_library(catalog, folder, pair):
    (folder / "toolkit/extras/CUPTI/lib64/libcupti.so.2024.1.1").unlink()
    with pytest.raises(Refusal, match="lacks CUPTI"):
        site_toolkit(catalog, [], pair)


def test_wrong_requests(catalog, folder, pair):
    other = str(cuda_skeleton(folder / "other", "12.9.1"))
    for modules, prefixes, message in [
        ([], pair[:1], "lacks cuDNN"),
        ([], pair[1:], "no CUDA toolkit"),
        ([], [*pair, other], "several toolkits.*12.4 and 12.9"),
        ([], [*pair, f"{folder}/toolkit/nvvm"], "no part of CUDA"),
        ([], [f"{folder}/absent"], "not a directory"),
        ([], [""], "is empty"),
        ([], [f"{folder}/a b"], "not safe"),
        (["cuda/$(id)"], [], "not safe"),
        (["--force"], [], "not the name"),
    ]:
        with pytest.raises(JaxmodError, match=message):
            site_toolkit(catalog, modules, prefixes)


def test_the_same_request_gives_the_same_toolkit_until_the_files_change(catalog, folder, pair, monkeypatch):
    monkeypatch.chdir(folder)
    first = site_toolkit(catalog, [], ["toolkit/", "./dnn"])
    assert list(first.prefixes) == pair
    assert site_toolkit(catalog, first.modules, first.prefixes) == first
    shutil.rmtree(folder / "dnn")
    cudnn_skeleton(folder / "dnn", "8.9.6")
    assert stamp_of(first.files) == site_toolkit(catalog, [], pair).stamp != first.stamp
