"""Looks for regular expressions in a command's output, line by line, as it arrives."""

import re
from collections.abc import Iterable

_LONGEST_LINE = 10_000


class LineSearch:
    def __init__(self, patterns: Iterable[str]):
        self._unmatched = [re.compile(pattern) for pattern in patterns]
        self._unfinished_line = b""
        self.found: dict[str, str] = {}  # the first line that each pattern matched

    def take(self, chunk: bytes) -> None:
        if not self._unmatched:
            return
        output = self._unfinished_line + chunk
        self._unfinished_line = output.rpartition(b"\n")[2][-_LONGEST_LINE:]
        for line in output.decode(errors="replace").splitlines():
            for pattern in [each for each in self._unmatched if each.search(line)]:
                self._unmatched.remove(pattern)
                self.found[pattern.pattern] = line.strip()[:300]
