"""Figures and sites need libraries that a GPU runner is spared."""

from importlib.util import find_spec

from ghbench.errors import MachineError


def require(*modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise MachineError(
            f"this needs {missing[0]}, which is not installed. Run: pip install 'ghbench[report]'"
        )
