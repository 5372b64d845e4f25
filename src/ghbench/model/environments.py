"""How one environment differs from another."""

from collections.abc import Iterable, Iterator, Mapping

from ghbench.errors import abridge
from ghbench.model.evidence import Environment

_NAMES = {"cpu": "CPU", "gpu": "GPU", "driver": "driver", "toolkit": "toolkit"}


def differences(old: Environment, new: Environment) -> list[str]:
    """The changes between two environments. What only one recorded is unknown, and no change."""
    return [*machine_differences(old, new), *redefinitions(old, new, new.definitions)]


def redefinitions(old: Environment, new: Environment, cases: Iterable[str]) -> list[str]:
    pairs = ((case, old.definitions.get(case), new.definitions.get(case)) for case in cases)
    changed = [case for case, was, now in pairs if was and now and was != now]
    return [f"the suite's definition of {abridge(changed, 3)}"] if changed else []


def machine_differences(old: Environment, new: Environment) -> list[str]:
    found = [
        f"{label} {getattr(old, name)} → {getattr(new, name)}"
        for name, label in _NAMES.items()
        if getattr(old, name) and getattr(new, name) and getattr(old, name) != getattr(new, name)
    ]
    found += _packages(old.packages, new.packages)
    if old.cpu and new.cpu:
        found += _changes(old.variables, new.variables, "unset")
    # The suite may name another tag, or the same tag may have moved.
    pairs = [(name, name) for name in new.images if name in old.images]
    gone, added = (sorted(a.images.keys() - b.images.keys()) for a, b in [(old, new), (new, old)])
    for before, after in [*pairs, *zip(gone, added, strict=False)]:
        was, now = old.images[before], new.images[after]
        if before != after:
            found.append(f"image {before} → {after}")
        elif was.digest and now.digest and was.digest != now.digest:
            found.append(f"image {after} {was.digest[:19]} → {now.digest[:19]}")
        found += _packages(was.packages, now.packages)
    return found


def changed_packages(old: Environment, new: Environment) -> list[str] | None:
    """The packages that differ, on the host and in containers. None where none are known."""
    was, now = ([e.packages, *(i.packages for i in e.images.values())] for e in (old, new))
    pairs = [pair for pair in zip(was, now, strict=False) if all(pair)]
    return [change for pair in pairs for change in _changes(*pair, "absent")] if pairs else None


def _packages(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    changed = list(_changes(old, new, "absent")) if old and new else []
    return [f"packages: {abridge(changed, 12)}"] if changed else []


def _changes(old: Mapping[str, str], new: Mapping[str, str], absent: str) -> Iterator[str]:
    for name in sorted({*old, *new}, key=lambda name: (name not in old or name not in new, name)):
        if old.get(name) != new.get(name):
            yield f"{name} {old.get(name, absent)} → {new.get(name, absent)}"
