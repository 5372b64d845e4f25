"""The interface of a format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ghbench.model.run import Run
from ghbench.readers.source import Source

TABLE_OPTIONS = ("param_columns", "decimal")


@dataclass(frozen=True)
class Reader:
    syntax: Literal["json", "text", "both"]  # both, for a tool that also writes CSV or Markdown
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Run]
    # The statistic that its values are, if `reduce` can choose another.
    statistic: str | None = None
    # The other options that only some formats take.
    takes: tuple[str, ...] = ()
