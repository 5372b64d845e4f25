"""Annotations, outputs and the job summary. Off GitHub, they are plain messages or nothing."""

import contextlib
import json
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

from ghbench import console

# GitHub drops a summary of more than 1 MiB whole.
SUMMARY_BYTES = 1_000_000

_resume_token: str | None = None


@contextlib.contextmanager
def commands_suspended(is_in_a_job: bool) -> Iterator[None]:
    """Keeps the runner from taking any log line, such as a benchmark's output, as a command."""
    global _resume_token
    if not is_in_a_job:
        yield
        return
    _resume_token = secrets.token_hex(16)
    console.say(f"::stop-commands::{_resume_token}")
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        console.say(f"::{_resume_token}::")
        _resume_token = None


def warn(message: str) -> None:
    _annotate("warning", message)


def error(message: str) -> None:
    _annotate("error", message)


def _annotate(level: str, message: str) -> None:
    if not _resume_token:
        console.say(f"ghbench: {level}: {message}")
        return
    text = console.printable(message).replace("%", "%25").replace("\n", "%0A")
    # One write, so that no other output lands where commands are heard.
    console.say(f"::{_resume_token}::\n::{level}::{text}\n::stop-commands::{_resume_token}")


def set_outputs(**outputs: object) -> None:
    """Sets the step's outputs: `run_file` is `run-file`. Anything but text is written as JSON."""
    for name, value in outputs.items():
        _assign("OUTPUT", name.replace("_", "-"), str(value) if isinstance(value, Path) else value)


def export(name: str, value: str) -> None:
    """Sets a variable for the job's later steps."""
    _assign("ENV", name, value)


def add_to_path(folder: Path) -> None:
    _append("PATH", f"{folder}\n")


def add_summary(markdown: str) -> None:
    _append("STEP_SUMMARY", f"{markdown}\n")


def _assign(file: str, name: str, value: object) -> None:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    end = secrets.token_hex(16)
    _append(file, f"{name}<<{end}\n{text}\n{end}\n")


def _append(file: str, text: str) -> None:
    if path := os.environ.get(f"GITHUB_{file}"):
        with Path(path).open("a", encoding="utf-8", errors="replace") as opened:
            opened.write(text)
