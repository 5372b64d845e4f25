"""The name and the unit in a column's title or a key, and how far they rest on a guess."""

import re
import unicodedata
from typing import NamedTuple

from ghbench.model.units import infer_direction

_BRACKETS = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]")
_NO_UNIT = re.compile(r"(?i)(?!1/).*\d.*|mean|avg|average|median|max|total|std|.* better")
_SLASHED = re.compile(r"(?i)(?:.*[\W_])?([^\W\d_]+ ?/ ?(?:s|sec|second))")
_WORD_STARTS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])(?!(?<=[KMGT]i)B)")
_SIZE = r"bytes|[kmgt]i?b"
_PER_SECOND = re.compile(r"(?:.*_)?([a-z]+)_per_(?:s|sec|second)")
_PER_THING = re.compile(r"(?:.*_)?(ns|us|ms|s|sec|seconds)_per_([a-z]+)")
_RATE_WORD = re.compile(r"(?:.*_)?(qps|rps|fps|[kmgtp]flops)")
_BEFORE_A_STATISTIC = re.compile(
    rf"(?:.*_)?(ns|us|ms|seconds|{_SIZE})_(?:mean|avg|median|min|max|total|p\d+)"
)
_SUFFIX = re.compile(rf"(.+)_(ns|us|ms|s|sec|secs|seconds|{_SIZE})")
# Before `_s`, the first are so many a second. The second may also be the time of one.
_COUNTS = re.compile(
    rf"{_SIZE}|tok|req|img|it|[kmgtp]?flop|quer(y|ies)"
    r"|(tok|token|req|request|img|image|iter|sample|op|frame|step|item|row|elem|word|msg)s"
)
_COUNT_OR_TIME = re.compile(r"token|iter|op|sample|image|frame|item|rate|speed|[a-z]+[^siu]s")


class Heading(NamedTuple):
    name: str
    unit: str = ""
    guess: str = ""
    is_doubtful: bool = False  # two readings are plausible


def snake_case(label: str) -> str:
    return re.sub(r"[\W_]+", "_", label.lower()).strip("_")


def words_of(title: str) -> str:
    """The title in snake case, with `blockSize` as two words."""
    return snake_case(_WORD_STARTS.sub("_", title))


def heading(text: str) -> Heading:
    """What `Latency (ms)`, `latency [ms]`, `latency_ms`, `latencyMs` or `Copy GB/s` says."""
    text = unicodedata.normalize("NFKC", text)
    if (match := _BRACKETS.fullmatch(text)) and not _NO_UNIT.fullmatch(unit := match[2].strip()):
        is_twofold = unit == "min"
        guess = f"in '{text}', min is read as minutes. For a minimum, name the column's unit"
        return Heading(snake_case(match[1]), unit, guess * is_twofold)
    if match and (outside := heading(match[1])).unit:
        return outside._replace(name=f"{outside.name}_{snake_case(match[2])}")
    if match := _SLASHED.fullmatch(text):
        return Heading(snake_case(text.replace("/", " per ")), match[1].replace(" ", ""))
    # Words in camel case are parted only where that shows a unit, so that other names stay.
    plain, parted = (of_key(name.replace("μ", "u")) for name in (snake_case(text), words_of(text)))
    found = plain if plain.unit or plain.guess or not (parted.unit or parted.guess) else parted
    return found if found.unit or found.guess else Heading(snake_case(text))


def of_key(key: str) -> Heading:
    """The same for a name in snake case: `ttft_ms` is `ttft` in `ms`, and `tok_s` is a rate."""
    if match := _PER_SECOND.fullmatch(key):
        return Heading(key, f"{_spelt(match[1])}/s")
    if match := _PER_THING.fullmatch(key):
        return Heading(key, match[1])
    if match := _RATE_WORD.fullmatch(key):
        return Heading(key, match[1])
    if match := _BEFORE_A_STATISTIC.fullmatch(key):
        return Heading(key, _spelt(match[1]))
    if key in ("ns", "us", "ms", "seconds"):
        return Heading(key, key)
    if not (match := _SUFFIX.fullmatch(key)):
        return Heading(key)
    name, unit = match[1], _spelt(match[2])
    if unit not in ("s", "sec") or infer_direction(name, "") == "lower":
        return Heading(name, unit)
    if _COUNTS.fullmatch(last := name.rpartition("_")[2]):
        return Heading(f"{name}_per_s", f"{_spelt(last)}/s")
    if _COUNT_OR_TIME.fullmatch(last) or infer_direction(name, ""):
        doubt = f"'{key}' may be a time or a rate. Give it the `unit` s, or {last}/s"
        return Heading(name, "", doubt, is_doubtful=True)
    return Heading(name, unit)


def _spelt(unit: str) -> str:
    """A unit from a key in lower case, where `gb` means bytes."""
    return unit.upper() if re.fullmatch("[kmgt]i?b", unit) else unit
