"""Locks from the real index, with nothing installed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import jaxmod_json

pytestmark = pytest.mark.real
LOCKS = {
    "jax/0.10.2-cuda12 --gpu V100": ("nvidia-cudnn-cu12", "9.10.2.21"),
    "jax/0.10.2-cuda12 --gpu P100 --gpu B200": ("nvidia-cudnn-cu12", "9.10.2.21"),
    "jax/0.4.28-cuda12 --driver 535.104.05": ("nvidia-cuda-nvcc-cu12", "12.2."),
    "jax/0.6.2-cuda12 --driver 535.104.05": ("nvidia-cuda-nvcc-cu12", "12.9."),
    "jax/0.6.2-cuda12 --driver 570.26": ("nvidia-cuda-nvcc-cu12", "12.8."),
    "jax/0.4.38-cuda12 --gpu B200": ("nvidia-cuda-nvcc-cu12", "12.9."),
    "jax/0.6.1-cuda12": ("nvidia-cusolver-cu12", "11.7.3."),
    "jax/0.4.25-cuda12": ("nvidia-cudnn-cu12", "8.9."),
    "jax/0.4.35-cuda12": ("jaxlib", "0.4.35"),
    "jax/0.5.3-cuda12": ("nvidia-cuda-nvrtc-cu12", "12.8."),
    "jax/0.10.2-cuda13": ("nvidia-nvshmem-cu13", "3.6.5"),
    # ptxas is lowered to the driver, unless that breaks Triton.
    "jax/0.4.34-cuda12 --gpu A100 --driver 535.183.01": ("nvidia-cuda-nvcc-cu12", "12.6.77"),
    "jax/0.4.28-cuda12 --gpu A100 --driver 535.183.01": ("nvidia-cuda-nvcc-cu12", "12.2.140"),
}


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    """Locking mostly waits for the index, so several run at once."""
    options = ["--dry-run", "--root", tmp_path_factory.mktemp("root")]
    with ThreadPoolExecutor(4) as pool:
        yield {arguments: pool.submit(jaxmod_json, "install", *arguments.split(), *options) for arguments in LOCKS}
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("arguments", LOCKS)
def test_the_lock_fits_the_hardware(plans, arguments):
    package, version = LOCKS[arguments]
    assert plans[arguments].result()["packages"][package].startswith(version)
