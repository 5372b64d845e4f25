"""What has been found in a repository so far."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Draft:
    """A suite's `benchmarks` and `install`, and the `steps` that go before ours in the workflow."""

    benchmarks: dict[str, dict[str, Any]] = field(default_factory=dict)
    install: list[str] = field(default_factory=list)
    harness: list[str] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    runs_on: Any = None
    container: Any = None
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, keys: dict[str, Any]) -> None:
        names = (f"{name}-{number}" if number > 1 else name for number in range(1, 10_000))
        self.benchmarks[next(free for free in names if free not in self.benchmarks)] = keys
