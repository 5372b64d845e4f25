"""Tolerances, and the failures that are known."""

import functools
import re
from dataclasses import dataclass, field, replace

from pydantic import Field, field_validator

from ghbench.errors import BadInput, suggest
from ghbench.helper.tensors import CODES
from ghbench.model.base import Settings
from ghbench.outputs.closeness import Tolerance
from ghbench.suite.checking import checked
from ghbench.suite.document import parse_document

# A few roundings of each dtype, since devices add in different orders.
DEFAULTS = {
    **dict.fromkeys(("float64", "complex128"), Tolerance(1e-9, 1e-7)),
    # Python's own `float` is most often the `.item()` of a float32.
    **dict.fromkeys(("float32", "complex64", "float"), Tolerance(1e-5, 1e-4)),
    "float16": Tolerance(1e-3, 2e-3),
    "bfloat16": Tolerance(1e-2, 1.6e-2),
    **dict.fromkeys(("float8_e4m3fn", "float8_e4m3fnuz"), Tolerance(2e-3, 0.125)),
    **dict.fromkeys(("float8_e5m2", "float8_e5m2fnuz"), Tolerance(2e-3, 0.25)),
}


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)


def fits(pattern: str, text: str) -> bool:
    """Whether the text matches. Only `*` is special, since cases are full of brackets."""
    return bool(_compiled(pattern).fullmatch(text))


class Override(Settings):
    case: str = "*"
    output: str = "*"
    dtype: str = "*"
    atol: float | None = Field(None, ge=0, allow_inf_nan=False)
    rtol: float | None = Field(None, ge=0, allow_inf_nan=False)
    bitwise: bool | None = None

    @field_validator("dtype")
    @classmethod
    def _is_known(cls, pattern: str) -> str:
        if not any(fits(pattern, name) for name in (*CODES, *DEFAULTS)):
            raise ValueError(f"no dtype is named '{pattern}'. {suggest(pattern, CODES)}")
        return pattern


@dataclass
class Rules:
    overrides: list[Override] = field(default_factory=list)
    known_failures: dict[str, str] = field(default_factory=dict)  # the reason for each pattern

    def tolerance(self, case: str, output: str, dtype: str) -> Tolerance:
        """The tolerance for one output of a case. A later override wins."""
        found = DEFAULTS.get(dtype, Tolerance())
        for each in self.overrides:
            if fits(each.case, case) and fits(each.output, output) and fits(each.dtype, dtype):
                given = each.model_dump(include={"atol", "rtol", "bitwise"}, exclude_none=True)
                found = replace(found, **{"bitwise": False} | given) if given else found
        return found

    def known_as(self, case: str) -> str | None:
        """The entry of the known failures that covers the case, if any."""
        if case in self.known_failures:
            return case
        return next((pattern for pattern in self._patterns if fits(pattern, case)), None)

    @functools.cached_property
    def _patterns(self) -> list[str]:
        return [pattern for pattern in self.known_failures if "*" in pattern]


def parse_overrides(name: str, text: str) -> list[Override]:
    document = parse_document(name, text)
    if not isinstance(document.data or [], list):
        raise document.error((), "expected a list, as in `- {case: 'matmul*', rtol: 1e-3}`")

    def override(index: int, entry: object) -> Override:
        return checked(Override, entry, lambda at, message: document.error((index, *at), message))

    return [override(index, entry) for index, entry in enumerate(document.data or [])]


def parse_known_failures(name: str, text: str) -> dict[str, str]:
    known = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            if not (match := re.fullmatch(r"(.*?\S)\s+#\s*(\S.*)", line)):
                raise BadInput(f"{name}:{number}: give its reason, as in `{line[:60]}  # why`")
            known[match[1]] = match[2]
    return known
