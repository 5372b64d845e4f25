"""Verdicts, paired tests and change points. Pure. `judge` and `change_points` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ghbench.stats.history import judge
    from ghbench.stats.steps import change_points

__all__ = ["change_points", "judge"]
_HOMES = {"judge": "ghbench.stats.history", "change_points": "ghbench.stats.steps"}


def __getattr__(name: str) -> Any:
    """Imports a public name on demand, since a plain run should not pay for numpy's import."""
    if name not in _HOMES:
        raise AttributeError(f"module 'ghbench.stats' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
