"""A vendor's status program, for the vendors that are asked through one."""

import json
import os
import re
import shutil
from dataclasses import dataclass, field
from typing import Any

from ghbench.machine.gpus.vendor import BrokenDriver
from ghbench.programs import call_tool

_SECONDS = 30  # a wedged driver hangs its tools


@dataclass
class Tool:
    name: str
    home: str  # where it lies if it is not on PATH
    env: dict[str, str] = field(default_factory=dict)

    @property
    def path(self) -> str | None:
        return shutil.which(self.name) or shutil.which(self.name, path=self.home)

    def text(self, *arguments: str) -> str:
        command, env = [self.path or self.name, *arguments], os.environ | self.env
        if not (reply := call_tool(command, env, timeout=_SECONDS)).ok:
            raise self.fault(f"{reply.complaint}\n{reply.text}")
        return reply.text

    def json(self, *arguments: str) -> Any:
        """The tool's JSON answer. Some builds print warnings before it, or print it twice."""
        text = self.text(*arguments, "--json")
        start = re.search(r"^\s*(\{|\[\s*[{\]])", text, re.MULTILINE)
        try:
            return json.JSONDecoder().raw_decode(text, start.start(1) if start else 0)[0]
        except ValueError:
            raise self.fault(text) from None

    def fault(self, said: str) -> BrokenDriver:
        return BrokenDriver(
            f"{self.name} does not work ({' '.join(said.split())[:200] or 'it printed nothing'}). "
            "Check that the driver is loaded, and that the runner's user may open the devices"
        )


def number_in(text: object) -> float | None:
    """The number in text such as `36.0`, `(300Mhz)` or `120 MiB`, or None for `N/A`."""
    found = re.match(r"\W*?(\d+(?:\.\d+)?)", str(text))
    return float(found[1]) if found else None


def free_memory(total: float | None, used: float | None) -> float | None:
    return None if total is None or used is None else total - used
