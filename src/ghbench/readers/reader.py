"""The interface of a format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ghbench.model.run import Run
from ghbench.readers.source import Source


@dataclass(frozen=True)
class Reader:
    syntax: Literal["json", "text"]
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Run]
