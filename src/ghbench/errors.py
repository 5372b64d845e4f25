"""The one error family. `cli.main` turns each into a message and an exit status."""

import difflib
from collections.abc import Iterable


class GhbenchError(Exception):
    exit_status: int


class CheckFailed(GhbenchError):
    """ghbench worked, and what it checked is not in order."""

    exit_status = 1


class BadInput(GhbenchError):
    """A file, an option or their combination is wrong."""

    exit_status = 2


class MachineError(GhbenchError):
    """The machine or a service failed."""

    exit_status = 3


class Cancelled(GhbenchError):
    """A signal ended the work, after the clean-up."""

    def __init__(self, message: str, signal: int):
        super().__init__(message)
        self.exit_status = 128 + signal


def asking_for(permission: str) -> str:
    """The lines that give a workflow's job this permission."""
    return f"In a workflow, add to the job:\n    permissions:\n      {permission}\n"


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known word, or else with the choices."""
    choices = sorted(set(known))
    if nearest := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {abridge(choices, 20)}." if choices else "There is none to choose from."


def abridge(items: Iterable[str], limit: int = 5) -> str:
    names = list(items)
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def counted(number: int, noun: str) -> str:
    plural = noun if noun.endswith("s") else f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
