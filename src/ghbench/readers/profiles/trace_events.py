"""The events of a Chrome trace, read a piece at a time, since the file may not fit in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from pydantic_core import from_json

from ghbench.errors import BadInput

START = re.compile(r'\A\s*\[(?=\s*(?:\{|\]\s*\Z))|"traceEvents"\s*:\s*\[')
MICROSECOND = 1e-6  # whatever `displayTimeUnit` says
_PIECE, _LARGEST_EVENT = 1 << 17, 1 << 24
_BETWEEN, _GAP = re.compile(r"\}\s*,\s*\{"), re.compile(r"[\s,]*")
_NEXT_EVENT = re.compile(r'\{\s*"ph"\s*:')
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LENIENT = json.JSONDecoder(strict=False)


class TraceEvents:
    def __init__(self, file: TextIO):
        self._file = file
        self._has_ended = False
        self.unreadable = 0  # PyTorch does not escape the quotes in every name

    def batches(self) -> Iterator[list[Any]]:
        text = self._file.read(1 << 20)
        start = START.search(text)
        text = text[start.end() if start else 0 :]
        while not self._has_ended:
            more = self._file.read(max(_PIECE, len(text)))
            events, rest = self._at_once(text + more) or self._one_by_one(text + more)
            if not (self._has_ended or more or events) or len(rest) > _LARGEST_EVENT:
                raise BadInput(
                    "its list of events is cut off or damaged. Let the profiler finish its "
                    "export, and check the room on the disk"
                )
            yield events
            text = rest

    def _at_once(self, text: str) -> tuple[list[Any], str] | None:
        """All but the last events in one call, which fails if the cut is not between two."""
        if not (cut := _BETWEEN.search(text, max(len(text) - 4096, 0))):
            return None
        try:
            return from_json(f"[{text[: cut.start() + 1]}]"), text[cut.end() - 1 :]
        except ValueError:
            return None

    def _one_by_one(self, text: str) -> tuple[list[Any], str]:
        events, at = [], 0
        while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text):
            if text[at] == "]":
                self._has_ended = True
                break
            try:
                event, end = _LENIENT.raw_decode(text, at)
                if _SURROGATE.search(text, at, end):  # half of a pair cannot be printed or saved
                    event = json.loads(
                        json.dumps(event, ensure_ascii=False).encode(errors="replace")
                    )
                events.append(event)
                at = end
            except (ValueError, RecursionError):
                if not (following := _NEXT_EVENT.search(text, at + 1)):
                    break
                self.unreadable, at = self.unreadable + 1, following.start()
        return events, text[at:]
