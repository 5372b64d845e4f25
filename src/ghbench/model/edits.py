"""What a change does to the way in which it is measured."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model

EditKind = Literal[
    "own-key",  # each side ran its own value of this key
    "shared-key",  # head's value served both sides
    "loosened",
    "tolerances",  # the file of the outputs' tolerances
    "removed-case",
    "named-file",  # a command names it, and each side ran its own copy
    "harness-file",  # head's copy served both sides
    "unused-suite",  # the tree's suite was edited, and another one served both sides
    "unreadable-suite",  # the base's
]


class Edit(Model):
    kind: EditKind
    name: str = Field(description="The key of the suite, the case or the file.")
    old: str = ""
    new: str = ""
    cases: list[str] = Field(default_factory=list)


def joined(edits: list[Edit]) -> list[Edit]:
    """Each edit once, with all the cases that it concerns."""
    cases: dict[tuple[EditKind, str, str, str], dict[str, None]] = {}
    for edit in edits:
        own = cases.setdefault((edit.kind, edit.name, edit.old, edit.new), {})
        own.update(dict.fromkeys(edit.cases))
    return [Edit(kind=k, name=n, old=a, new=b, cases=[*own]) for (k, n, a, b), own in cases.items()]
