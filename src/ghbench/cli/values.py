"""Turns an option's text into its value. A ValueError says what is wrong with it."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime

from ghbench.model.run import RunHeader
from ghbench.model.units import parse_duration
from ghbench.readers.source import checked_path

MOST_SHARDS = 10_000


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise ValueError(f"'{text}' is not of the form NAME=VALUE")
    return name.strip(), value


def at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not str(text).isdecimal() or int(text) < lowest:
            raise ValueError(f"'{text}' is not a whole number of {lowest} or more")
        return int(text)

    return number


def shard_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise ValueError(f"'{text}' is no shard. Write I/N, as in 2/4, where I counts from 1")
    return int(match[1]), int(match[2])


def matrix_values(text: str) -> str:
    matrix = json.loads(text)
    if not isinstance(matrix, dict):
        return ""
    # With their names, since `a: 1, b: ""` and `a: "", b: 1` are two jobs.
    return " ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, sort_keys=True)}"
        for name, value in sorted(matrix.items())
    )


def moment(text: str) -> datetime | None:
    try:
        return RunHeader.model_validate({"run_date": text}).run_date
    except ValueError:
        raise ValueError(f"'{text}' is no date. Write it like 2026-02-01T03:00Z") from None


def age(text: str) -> float:
    if text.strip().isdecimal():
        raise ValueError(f"'{text}' would be seconds. Name the unit, as in {text.strip()}d")
    return parse_duration(text)


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"'{text}' is not a finite number")
    return number


def tolerance(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(f"'{text}' is not a tolerance of 0 or more")
    return number


def expectation(text: str) -> int | list[str]:
    if text.strip().isdecimal():
        return int(text)
    return [name.strip() for name in text.split("\n" if "\n" in text else ",") if name.strip()]


def json_field(text: str) -> tuple[str, str]:
    name, path = assignment(text)
    return name, checked_path(path)


def function_name(text: str) -> str:
    return text if ":" in text else f"{text}:run"
