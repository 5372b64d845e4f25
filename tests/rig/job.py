"""What a finished job shows its user."""

from dataclasses import dataclass, field


@dataclass
class Step:
    outcome: str = "skipped"
    outputs: dict[str, str] = field(default_factory=dict)


@dataclass
class Job:
    conclusion: str  # success, failure or cancelled
    steps: dict[str, Step]  # by id
    summary: str
    annotations: list[tuple[str, str]]  # error, warning or notice; the message
    log: str

    def messages(self, level: str) -> str:
        """Every annotation of one level, a line each."""
        return "\n".join(message for kind, message in self.annotations if kind == level)
