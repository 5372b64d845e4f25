"""The names of parts, less what differs from one build or checkout to the next."""

import re
import sys

_GENERATED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"( \[clone \.kd\]|\.kd)$", ""),
        (r"_0d(\d+(?:de?|c|e))*\d*$", ""),  # old Triton's list of arguments
        (r"^((?:triton_(?:poi|red|per|tem|for|spl|unk)_|triton_(?=_)|cpp_fused)\w*?)_\d+$", r"\1"),
        (r"\b([A-Z]+(?:_V)?)(?:_\d+|_SM)+_NS\b", r"\1_NS"),
        (r"\b0x[0-9a-fA-F]{6,}\b", "0x…"),
        (r"(\.py)(?:\(\d+\)|:\d+)", r"\1"),
        (r"(?<=[{'])lambda(\([^()]*\))#\d+", r"lambda\1"),
        (r" \(instance \d+\)\]", "]"),
        (r"(_GLOBAL__N_)_[0-9a-f]{8}_\w+", r"\1"),
        (r"\.(llvm|constprop|isra|part)\.\d+", ""),
        (r"^(Torch-Compiled Region|## Call CompiledFxGraph)\b.*", r"\1"),
    ]
]
_LIBRARY = re.compile(r"-packages/|/lib(?:64)?/python3\.\d+t?/")


def stable_name(name: str) -> str:
    """The name without generated numbers. Templates and tiles stay, as they tell work apart."""
    for pattern, replacement in _GENERATED:
        name = pattern.sub(replacement, name)
    return name


def function_name(function: str, file: str) -> str:
    """A Python function, without the folder of its checkout or its environment."""
    kept = 2 if file.endswith("/__init__.py") else 1
    return f"{function} ({_in_library(file) or '/'.join(file.split('/')[-kept:])})"


def python_caller(function: str, file: str) -> tuple[str, str] | None:
    """Its name and its package, or else its file. None if it is part of Python itself."""
    path = _in_library(file) or file
    package = path.partition("/")[0] or path.rpartition("/")[2]
    is_pythons = path[:1] != "/" and package.removesuffix(".py") in sys.stdlib_module_names
    return None if is_pythons or file[:1] in "<~" else (function_name(function, file), package)


def _in_library(file: str) -> str:
    *folders, inside = _LIBRARY.split(file)
    return inside if folders else ""
