"""The profile of a sampler, which says how long each stack of calls was running."""

from collections.abc import Iterable
from typing import NamedTuple

from ghbench.model.profile import Profile
from ghbench.readers.profiles.names import function_name, python_caller


class Frame(NamedTuple):
    name: str
    caller: tuple[str, str] | None


def python_frame(function: str, file: str) -> Frame:
    return Frame(function_name(function, file), python_caller(function, file))


def sampled(stacks: Iterable[tuple[list[Frame], float]]) -> Profile:
    """A stack's weight goes to its innermost frame, and once to each caller, even in recursion."""
    profile = Profile("function")
    for frames, weight in stacks:
        profile.seconds[frames[-1].name] += weight
        for caller in dict.fromkeys(frame.caller for frame in frames):
            if caller:
                profile.under[caller] += weight
    return profile
