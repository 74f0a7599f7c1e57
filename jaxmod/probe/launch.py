"""`python launch.py [PART] < plan.json` runs this directory as a package of its own."""

import importlib
import importlib.util
import os
import sys

if __name__ == "__main__":
    directory = os.path.dirname(os.path.abspath(__file__))
    spec = importlib.util.spec_from_file_location("jaxmod_probe", os.path.join(directory, "__init__.py"))
    assert spec is not None
    sys.modules["jaxmod_probe"] = importlib.util.module_from_spec(spec)
    importlib.import_module("jaxmod_probe.parts").main(sys.argv[1:])
