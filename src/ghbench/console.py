"""Progress and benchmark output, on stderr. Stdout is for what a command was asked to print."""

import contextlib
import re
import sys

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text without the characters that would steer a terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def say(message: str) -> None:
    echo(f"{printable(message)}\n".encode(errors="replace"))


def echo(output: bytes) -> None:
    # A closed terminal or pipe must not cost a measurement.
    with contextlib.suppress(OSError):
        sys.stderr.buffer.write(output)
        sys.stderr.buffer.flush()
