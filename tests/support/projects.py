"""Projects in source form. Their build backend is a few lines of their own, so they need no setuptools on the index."""

import hashlib
import io
import subprocess
import tarfile
from pathlib import Path

from jaxmod.base.files import write_file

_BACKEND = """
import os, pathlib, subprocess, zipfile
NAME, VERSION, REQUIRES = {name!r}, {version!r}, {requires!r}

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    files = {{f"{{NAME}}/__init__.py": pathlib.Path("code.txt").read_text()}}
{steps}
    info = f"{{NAME}}-{{VERSION}}.dist-info"
    needs = "".join(f"Requires-Dist: {{each}}\\n" for each in REQUIRES)
    files[f"{{info}}/METADATA"] = f"Metadata-Version: 2.1\\nName: {{NAME}}\\nVersion: {{VERSION}}\\n{{needs}}"
    files[f"{{info}}/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[f"{{info}}/RECORD"] = "".join(f"{{path}},,\\n" for path in [*files, f"{{info}}/RECORD"])
    with zipfile.ZipFile(f"{{wheel_directory}}/{{NAME}}-{{VERSION}}-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return f"{{NAME}}-{{VERSION}}-py3-none-any.whl"

build_editable = build_wheel
"""
# Each build gives other bytes, as a compiler's do.
UNIQUE = """files[f"{NAME}/build.py"] = f"ID = {os.urandom(8).hex()!r}; ENV = {dict(os.environ)!r}" """


def project(directory, name, version="1.0", requires=(), steps=UNIQUE):
    """`steps` is Python that runs in the build, and may add to `files`."""
    pyproject = f"""
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "{name}"
version = "{version}"
dependencies = {list(requires)!r}
"""
    steps = "\n".join(f"    {line}" for line in steps.splitlines())
    write_file(directory / "pyproject.toml", pyproject)
    write_file(directory / "backend.py", _BACKEND.format(name=name, version=version, requires=requires, steps=steps))
    write_file(directory / "code.txt", "VALUE = 1")
    return directory


def commit(directory):
    """Returns the URL of the repository."""
    for words in ("init -q -b main", "add -A", "-c user.name=Test -c user.email=test@example.org commit -qm change"):
        subprocess.run(["git", *words.split()], cwd=directory, check=True)
    return f"git+{directory.as_uri()}"


def add_sdist(index, directory, name, version="1.0"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.add(Path(directory), f"{name}-{version}")
    filename = f"{name}-{version}.tar.gz"
    index.files[filename] = content.getvalue()
    listed = {"filename": filename, "url": f"/files/{filename}", "hashes": {}}
    if "hashes" not in index.lacks:
        listed["hashes"]["sha256"] = hashlib.sha256(content.getvalue()).hexdigest()
    if index.dates:
        listed["upload-time"] = "2020-01-01T12:00:00Z"
    index.projects.setdefault(name, {})[filename] = listed
