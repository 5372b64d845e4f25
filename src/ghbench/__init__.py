"""Benchmarks on self-hosted GPU runners. `Run` and `load` are the public names here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ghbench.loading import load
    from ghbench.model.run import Run

__version__ = "1.0.0"
__all__ = ["Run", "load"]

_HOMES = {"Run": "ghbench.model.run", "load": "ghbench.loading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ghbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
