"""Keeps out of a series' identity what changes from run to run, and what must not be published."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

Row = TypeVar("Row")

_SECRET = r"(?:api[-_]?key|password|passwd|secret|(?<![a-z])token(?!s|i|[-_][a-z])|authorization)"
_PRIVATE = [
    (
        re.compile(
            rf"(?i)({_SECRET}(?:=|: )(?:Bearer )?|--[\w-]*{_SECRET} +)(?!\d{{1,6}}\b)[^\s\"']+"
        ),
        r"\1***",
    ),
    (re.compile(r"\b(?:hf_|gh[pousr]_|github_pat_|sk-)[\w-]{16,}"), "***"),
    (re.compile(r"(?<=://)[^/\s@]+@"), ""),
    (re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b"), "***"),
]
_PASSING_KEY = re.compile(
    rf"(?i).*{_SECRET}$|(.*_)?(date|timestamp|host(name)?|node|commit|sha|branch|version|build"
    r"|uuid|url|path|dir|file(name)?|description|(note|comment|remark)s?|message|e_?mail|author|user|pid"
    r"|port|text|prompt|(run|job|build|workflow|gpu|device)_?(id|index|number|attempt))"
)
_PASSING_VALUE = re.compile(r"^/|\d{4}-\d\d-\d\d|\d{8}[-_T]\d{6}|^(?=.*[a-f])(?=.*\d)[0-9a-f]{7,}$")
_DATE = re.compile(
    r"[-_.]?(?<!\d)20\d\d-?[01]\d-?[0-3]\d(?:[-_T]?\d\d[-:]?\d\d(?:[-:]?\d\d)?)?(?!\d)"
)
_FOLDERS = re.compile(r"(?<![^\s='\"])/(?:[^\s/'\"]+/)+(?=[^\s/'\"])")
_DEVICE = re.compile(r"(?i)(?<![a-z])(cuda|gpu|xpu|hip|npu):(\d+)")
_ROUTE = re.compile(r"/(api|v\d+)/|(GET|POST|PUT|PATCH|DELETE) +/")
_LONGEST_SETTING = 80
_UNLIKE_LENGTHS = 1.2


@functools.lru_cache(maxsize=4096)
def public(text: str) -> str:
    """The text without credentials and e-mail addresses."""
    for pattern, replacement in _PRIVATE:
        text = pattern.sub(replacement, text)
    return text


@functools.lru_cache(maxsize=4096)
def is_secret(key: str) -> bool:
    return bool(re.search(rf"(?i)(?<!per_)(?<!num_)(?<!max_){_SECRET}$", key))


def settings_in(fields: Mapping[str, object]) -> dict[str, object]:
    """The fields of a user's free-form metadata that can be params."""
    return {
        key: _without_indices([value])[0] if isinstance(value, str) else value
        for key, value in fields.items()
        if isinstance(value, str | int | float) and not _PASSING_KEY.fullmatch(key)
        if not (isinstance(value, str) and _is_passing(value))
    }


def _is_passing(value: str) -> bool:
    return not 0 < len(value) <= _LONGEST_SETTING or bool(_PASSING_VALUE.search(value))


def without_dates(name: str) -> str:
    return _DATE.sub("", name).strip("-_.") or name


def model_name(path: str) -> str:
    """A model's name: a hub's id as it is, or the last part of a folder on one machine."""
    if cached := re.search(r"models--([^/]+?)--([^/]+)", path):
        return f"{cached[1]}/{cached[2]}"
    return PurePosixPath(path).name if path.startswith(("/", ".", "~")) else path


def without_folders(commands: Sequence[str]) -> list[str]:
    """The commands with absolute paths cut to their last parts, as few as keep them apart."""

    def cut(command: str, kept: int) -> str:
        return _FOLDERS.sub(
            lambda m: "".join(re.findall("[^/]+/", m[0])[::-1][:kept][::-1]), command
        )

    for kept in range(8):
        if len(set(short := [cut(each, kept) for each in commands])) == len(set(commands)):
            return short
    return list(commands)


def without_places(labels: Sequence[str]) -> list[str]:
    """The labels without the folders and the devices that one launch happened to have."""
    paths = [each for each in dict.fromkeys(labels) if "/" in each and not _ROUTE.match(each)]
    short = dict(zip(paths, without_folders(paths), strict=True))
    return _without_indices([short.get(each, each) for each in labels])


def _without_indices(labels: Sequence[str]) -> list[str]:
    """One device is `cuda`, whatever its index. Several are numbered from 0."""
    places = from_zero(found[2] for each in set(labels) for found in _DEVICE.finditer(each))

    def lasting(found: re.Match[str]) -> str:
        return f"{found[1]}:{places[found[2]]}" if len(places) > 1 else found[1]

    return [_DEVICE.sub(lasting, each) for each in labels] if places else list(labels)


def from_zero(indices: Iterable[str]) -> dict[str, str]:
    return {index: str(place) for place, index in enumerate(sorted(set(indices), key=int))}


def alike(rows: Sequence[Row], identity: Callable[[Row], object]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[repr(identity(row))].append(row)
    return list(groups.values())


def tell_apart(params: Sequence[dict[str, object]], extras: Sequence[Mapping[str, object]]) -> None:
    """Adds to each row's params those of its extras that differ between rows that are alike."""
    rows = list(zip(params, extras, strict=True))
    for name in dict.fromkeys(name for extra in extras for name in extra):
        groups = alike(rows, lambda row: row[0])
        if any(len({repr(extra.get(name)) for _, extra in group}) > 1 for group in groups):
            for own, extra in rows:
                own[name] = extra.get(name)


def are_unlike(params: Sequence[dict[str, object]], lengths: Sequence[int | None]) -> bool:
    """Whether rows that are alike differ in a measured length by more than repeats would."""
    groups = alike(list(zip(params, lengths, strict=True)), lambda row: row[0])
    known = ([length for _, length in group if length] for group in groups)
    return any(max(each) > _UNLIKE_LENGTHS * min(each) for each in known if each)
