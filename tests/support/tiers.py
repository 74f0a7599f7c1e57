"""Which tests a run takes. This is a pytest plugin.

The plain run is the README's. `--full` adds the tests that install real CUDA stacks and those that take long, and
`--slow` adds those as well that CI has no time for. Spack's tests are in every run, and skip without Spack.
"""

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also the real CUDA stacks and the long tests")
    parser.addoption("--slow", action="store_true", help="as --full, and also the tests that CI has no time for")


def pytest_report_header(config):
    return None if _is_full(config) else "The real CUDA stacks and the long tests are left out; --full adds them."


def _is_full(config):
    return config.getoption("--full") or config.getoption("--slow")


def _is_in_the_plain_run(item):
    return "make_spack" in item.fixturenames or not any(map(item.get_closest_marker, ("real", "long", "slow")))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "real_stack" in item.fixturenames:
            item.add_marker(pytest.mark.real)
        # A plain run starts no daemons.
        if "slurm" in item.fixturenames:
            item.add_marker(pytest.mark.long)
        if item.get_closest_marker("slow") and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="slow: run with --slow"))
        if _is_in_the_plain_run(item):
            item.add_marker(pytest.mark.plain)
    if not _is_full(config):
        config.hook.pytest_deselected(items=[item for item in items if not _is_in_the_plain_run(item)])
        items[:] = filter(_is_in_the_plain_run, items)
    # The long files go first, so that no worker is left alone with one at the end.
    real = {item.path for item in items if item.get_closest_marker("real")}
    first = ("test_kills.py", "test_real_cpu_stack.py")
    items.sort(key=lambda item: (item.path.name not in first, item.path not in real))
