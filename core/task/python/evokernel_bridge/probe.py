"""Says on descriptor 3 what a sandbox must know of the Python that runs it, or exits with why it will not do.

It is run as text, by any Python 3. To stay quick, it imports neither PyTorch nor NumPy.
"""

import importlib.util
import os
import pathlib
import re
import sys

LEAST_PYTHON = (3, 10)
LEAST_TORCH = (2, 6)  # the first with `torch.export.default_decompositions`


def version_file(name: str) -> str:
    found = importlib.util.find_spec(name) or sys.exit("it has no " + name)
    files = [folder + "/version.py" for folder in found.submodule_search_locations or ()]
    return "".join(pathlib.Path(file).read_text() for file in files if os.path.exists(file))


def require(name: str, version: str, least: "tuple[int, int]") -> None:
    if () < tuple(int(part) for part in re.findall(r"\d+", version)[:2]) < least:
        sys.exit(f"it has {name} {version}, and {least[0]}.{least[1]} is the oldest that works")


def main() -> None:
    # An empty entry of PYTHONPATH stands for the current folder, which is not to be shown.
    sys.path = [path for path in sys.path if os.path.exists(path) and path != os.getcwd()]
    require("Python", sys.version.split()[0], LEAST_PYTHON)
    torch, numpy = version_file("torch"), version_file("numpy")
    release = "".join(re.findall(r"""^__version__ = ["'](.+)["']""", torch, re.MULTILINE))
    require("PyTorch", release, LEAST_TORCH)
    prefixes = {sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable))}
    lines = [sys.executable, ":".join(sys.path), ":".join(prefixes), os.environ.get("LD_LIBRARY_PATH", "")]
    os.write(3, os.fsencode("\n".join([*lines, release, ascii([sys.version, torch, numpy]), ""])))


main()
