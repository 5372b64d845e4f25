"""Benchmarks on self-hosted GPU runners. The public names are those in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ghbench.helper.checks import check
    from ghbench.helper.steps import timed
    from ghbench.loading import load
    from ghbench.model.run import Run

__version__ = "1.0.0"
__all__ = ["Run", "check", "load", "timed"]

_HOMES = {
    "check": "ghbench.helper.checks",
    "Run": "ghbench.model.run",
    "load": "ghbench.loading",
    "timed": "ghbench.helper.steps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ghbench' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]
