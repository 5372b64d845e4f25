"""A long-lived worker. It takes a line of JSON for each case, and answers with one."""

from __future__ import annotations

import json
import re
import socket
import sys
import tarfile
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from .case import Case, Skipped, seed_global_generators
from .tensors import encode

_OUT_OF_MEMORY = re.compile(
    r"(?i)out ?of ?memory|MemoryError|ResourceExhausted|can't allocate memory"
)
# After one of these, every later call into the device fails too.
_DEVICE_FAULT = re.compile(r"(?i)\b(cuda|hip|xpu|npu) ?error|illegal (memory|address)|device-side")
_FRAMEWORKS = ("numpy", "torch", "paddle", "jax")


def main() -> None:
    address, function_name, archive = sys.argv[1:]
    try:
        function = _imported(function_name)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # the user's own
        where = traceback.format_list([each for each in frames if "importlib" not in each.filename])
        sys.exit("".join([*where, *traceback.format_exception_only(type(error), error)]).rstrip())
    with socket.socket(socket.AF_UNIX) as link, Path(archive).open("wb") as tensors:
        link.connect(address)
        link.sendall(b"{}\n")
        told: dict[str, str] = {}
        for number, line in enumerate(link.makefile("rb")):
            answer = _run(function, Case(**json.loads(line)), tensors, number)
            if told != (versions := _versions()):  # a case may import another framework
                answer["frameworks"] = told = versions
            sys.stdout.flush()
            link.sendall(json.dumps(answer).encode() + b"\n")


def _imported(name: str) -> Callable[[Case], object]:
    place, _, function = name.rpartition(":")
    if place.endswith(".py"):
        sys.path.insert(0, str(Path(place).resolve().parent))
        place = Path(place).stem
    found: Callable[[Case], object] = getattr(import_module(place), function)
    return found


def _run(
    function: Callable[[Case], object], case: Case, tensors: BinaryIO, number: int
) -> dict[str, Any]:
    try:
        seed_global_generators(case)
        pieces = encode(function(case))
    except Skipped as skipped:
        return {"status": "skipped", "message": str(skipped)}
    except Exception as error:
        said = f"{type(error).__name__}: {error}"
        is_memory = bool(_OUT_OF_MEMORY.search(said))
        return {
            "status": "out-of-memory" if is_memory else "error",
            "message": said[:500],
            "detail": "".join(traceback.format_tb(error.__traceback__)[1:])[-2000:],
            "is_spent": is_memory or bool(_DEVICE_FAULT.search(said)),
        }
    # A tar file, which can be appended to, and stays readable where it is cut off.
    member = tarfile.TarInfo(f"{number}.safetensors")
    member.size = sum(map(len, pieces))
    tensors.write(member.tobuf(tarfile.GNU_FORMAT))
    offset = tensors.tell()
    tensors.writelines([*pieces, bytes(-member.size % tarfile.BLOCKSIZE)])
    tensors.flush()
    return {"status": "ok", "offset": offset, "size": member.size, "inputs": case.input_hashes}


def _versions() -> dict[str, str]:
    loaded = {name: sys.modules[name] for name in _FRAMEWORKS if name in sys.modules}
    return {name: str(getattr(module, "__version__", "")) for name, module in loaded.items()}
