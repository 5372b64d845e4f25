"""Copies the code that runs in the benchmark's Python, for a place on its path."""

import shutil
from pathlib import Path

# Only these, so that nothing else of ours can shadow the benchmark's packages.
_FILES = ("__init__.py", "outputs/__init__.py", "helper/*.py")
_FINDS_THE_REST = '\n__path__ = __import__("pkgutil").extend_path(__path__, __name__)\n'


def copy_helper(folder: Path) -> None:
    """Makes the package `ghbench` in the folder. An installed ghbench still gives the rest."""
    source = Path(__file__).parents[1]
    for path in (path for pattern in _FILES for path in source.glob(pattern)):
        copy = folder / "ghbench" / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        if path.name == "__init__.py":
            with copy.open("a") as file:
                file.write(_FINDS_THE_REST)
