"""Gives a side its own folders for the caches in which one commit could find another's build."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ghbench.machine.shelf import hold
from ghbench.measure.named_files import commands_of
from ghbench.suite.plan import Plan, Side

# Their keys miss an edit of a source, a header or the tool itself. docs/sides.md has the reasons.
_IN_HOME = """
    AITER_ROOT_DIR CUPY_CACHE_DIR CYTHON_CACHE_DIR FLASHINFER_WORKSPACE_BASE TILELANG_CACHE_DIR
    TORCH_EXTENSIONS_DIR TVM_FFI_CACHE_DIR VLLM_CACHE_ROOT WARP_CACHE_PATH
""".split()  # noqa: SIM905
# These lie beside the source, unless the job has moved them.
_CARGO = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
_IN_THE_TREE = [*_CARGO, "AITER_JIT_DIR", "NUMBA_CACHE_DIR"]
_DOWNLOADED_KERNELS = ".cache/flashinfer/cubins"


class Caches(NamedTuple):
    variables: dict[str, str]
    displaced: dict[str, Path]  # the job's own folders that are no longer written, by variable

    @property
    def in_containers(self) -> dict[str, str]:
        """The others get there only through `pass-env`."""
        return {name: value for name, value in self.variables.items() if name in _IN_HOME}


def own_caches(plan: Plan, side: Side, env: Mapping[str, str], folder: Path) -> Caches:
    cases, checkout = [side.own(case) for case in plan.cases], (plan.checkout or plan.sides[0]).tree
    commands = "\n".join(t for c in cases for t in (*commands_of(c), *c.settings.env.values()))
    builds = any(case.settings.setup for case in cases) or re.search(r"\bcargo\b", commands)
    caches = Caches({}, {})
    for name in (*_IN_HOME, *_IN_THE_TREE):
        text, own_folder = env.get(name, ""), str(folder / name.lower())
        is_built_earlier = name in _CARGO and not (builds or side.python or plan.paired)
        # Cargo fills in `{workspace-root}`. A command that spells the folder out needs it there.
        stays = is_built_earlier or "{" in text or text in commands
        if not text and name in _IN_HOME:
            caches.variables[name] = own_folder
        elif Path(text).is_relative_to(checkout):
            caches.variables[name] = str(side.tree / Path(text).relative_to(checkout))
        elif Path(text).is_absolute() and not stays:
            caches.variables[name], caches.displaced[name] = own_folder, Path(text).resolve()
    own = caches.variables.get("FLASHINFER_WORKSPACE_BASE", "")
    if Path(own).is_relative_to(folder) and not plan.has_container:
        usual = Path(env.get("FLASHINFER_WORKSPACE_BASE") or env.get("HOME", "/"))
        _share_downloads(Path(own, _DOWNLOADED_KERNELS), usual / _DOWNLOADED_KERNELS)
    return caches


def _share_downloads(link: Path, usual: Path) -> None:
    with contextlib.suppress(OSError):  # they are then downloaded again
        shared = usual if usual.is_dir() else hold("flashinfer-cubins")
        for folder in (shared, link.parent):
            folder.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shared)
