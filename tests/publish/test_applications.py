"""A module with a name of its own."""

import pytest

from support.command import jaxmod, jaxmod_json
from support.sites import SiteFile

A = "jax/0.6.2-cpu"


def add_fold(index, version):
    code = f"def main():\n    import jax\n    print('fold {version} on', jax.__version__)"
    points = "[console_scripts]\nfold_batch = fold:main\n"
    index.add("fold", version, {"fold.py": code, f"fold-{version}.dist-info/entry_points.txt": points}, ["jax"])


@pytest.mark.long
def test_an_application_has_its_own_default_and_help_and_is_never_jax(index, folder, modules):
    for version, stack in (("1.10", "jax/0.5.3-cpu"), ("1.9", A)):
        add_fold(index, version)
        command = ["install", stack, f"--with=fold=={version}", f"--module=fold/{version}", "--root", folder]
        assert jaxmod_json(*command, "--description=Folds proteins")["name"] == f"{stack}-fold-{version}"
    assert not jaxmod_json(*command)["changed"]
    assert "is not installed" in jaxmod("run", "--root", folder, "jax", "--", "true", status=2).stderr
    jaxmod("install", "jax/0.6.1-cpu", "--root", folder)
    lines = [f"module use {folder}/modules", "module load fold", "fold_batch", "snapshot", "module help fold"]
    # Lmod swaps the two stacks, and Environment Modules refuses the second.
    lines += ["module load jax || true", "snapshot", "module purge", "module load jax", "snapshot"]
    session = modules.run(*lines)
    assert session.stdout == "fold 1.10 on 0.5.3"
    fold, either, jax = (each["LOADEDMODULES"] for each in session.snapshots)
    assert (fold, jax) == ("fold/1.10", "jax/0.6.1-cpu")
    assert either in (fold, jax)
    assert "Folds proteins" in session.stderr
    assert "Commands: fold_batch" in session.stderr


@pytest.mark.long
def test_its_test_is_a_part_of_verification(index, folder):
    add_fold(index, "1.0")

    def site(test):
        return SiteFile(folder).write(f"{{name: {A}, module: fold/1.0, with: fold, test: '{test}'}}")

    assert "exit status 127" in site("fold_btach").run("apply", status=1).stderr
    assert not (folder / "tree/modules/fold").exists()
    site(f"fold_batch | grep 0.6.2; test ! -e {folder}/broken").run("apply")
    assert "no good" in site("echo no good; false; true").run("apply", status=1).stderr
    jaxmod("verify", "fold", "--root", folder / "tree")
    (folder / "broken").touch()
    checks = jaxmod_json("verify", "fold", "--root", folder / "tree", status=1)["checks"]
    assert [check["id"] for check in checks if check["status"] == "failed"] == ["test"]
