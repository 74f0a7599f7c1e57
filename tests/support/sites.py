"""A site.yaml in a scratch folder, and the commands on it."""

import textwrap

from jaxmod.tree.index import read_index
from jaxmod.tree.root import Tree
from support.command import jaxmod, jaxmod_json


class SiteFile:
    def __init__(self, folder):
        self.path, self.root = folder / "site.yaml", folder / "tree"

    def write(self, *stacks, more="", tool=False):
        """Each of `stacks` is an item of the list, in YAML's flow style."""
        lines = ["version: 1", "root: tree", f"jaxmod_module: {tool}", f"stacks: [{', '.join(stacks)}]"]
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_text("\n".join([*lines, textwrap.dedent(more)]))
        return self

    def run(self, command, *options, **how):
        return jaxmod("site", command, self.path, *options, **how)

    def json(self, command, *options, **how):
        return jaxmod_json("site", command, self.path, *options, **how)

    def actions(self, command="apply", *options, **how):
        return {stack["name"]: stack["action"] for stack in self.json(command, *options, **how)["stacks"]}

    def prefix(self, name):
        return read_index(Tree(self.root)).entries[name].prefix


def stamps(folder):
    """What tells whether any file under `folder` was written."""
    files = (
        path for path in folder.rglob("*") if ".locks/" not in str(path.relative_to(folder)) or path.suffix == ".toml"
    )
    return {path: path.lstat().st_mtime_ns for path in files if not path.is_dir()}
