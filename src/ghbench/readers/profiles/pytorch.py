"""The traces of torch.profiler: kernels and copies if it saw a GPU, and otherwise operators."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TextIO

import numpy as np

from ghbench.errors import BadInput, counted
from ghbench.model.profile import PartKind, Profile
from ghbench.readers.profiles.names import python_caller
from ghbench.readers.profiles.spans import NO_LABEL, Spans
from ghbench.readers.profiles.trace_events import MICROSECOND, START, TraceEvents

_ROLES = {
    **dict.fromkeys(["kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"], "gpu"),
    **dict.fromkeys(["cuda_runtime", "cuda_driver", "Runtime"], "launch"),
    **dict.fromkeys(["cpu_op", "Operator"], "operator"),
    **dict.fromkeys(["Trace", "gpu_user_annotation", "cuda_sync", "overhead"], "overlap"),
    "user_annotation": "range",
    "python_function": "python",
}
_PYTHON_FRAME = re.compile(r"(.+)\(\d+\): (.+)")
_LONGEST = 1e30


def recognises(head: str) -> bool:
    return head.lstrip().startswith(("{", "[")) and bool(START.search(head))


def read(file: TextIO) -> Profile:
    events, trace = TraceEvents(file), _Trace()
    try:
        for batch in events.batches():
            trace.take(batch)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise BadInput(
            "an event lacks its name, or a number in `ts` or `dur`. Export the trace again"
        ) from None
    profile = trace.profile()
    if events.unreadable:
        profile.notes.append(f"Left out as invalid JSON: {counted(events.unreadable, 'event')}.")
    return profile


class _Trace:
    def __init__(self) -> None:
        self._labels: dict[str, int] = {}
        self._devices: dict[object, Spans] = defaultdict(Spans)
        self._threads: dict[object, Spans] = defaultdict(Spans)  # operators and launches
        self._others: dict[object, Spans] = defaultdict(Spans)  # serve if there is nothing else
        self._callers: dict[object, Spans] = defaultdict(Spans)  # ranges and Python's frames
        self._ranges = Spans()
        self._origin: float | None = None  # a float cannot add fractions to a time since 1970
        self._has_parts = False

    def take(self, events: Iterable[Any]) -> None:
        labels = self._labels
        for event in events:
            if event.get("ph") != "X":
                continue
            role = _ROLES.get(event.get("cat"))
            if role == "overlap" or (not role and self._has_parts):
                continue
            if self._origin is None:
                self._origin = float(event["ts"])
            start, length = float(event["ts"]) - self._origin, float(event["dur"])
            if not abs(start) + abs(length) < _LONGEST:
                raise ValueError
            if length < 0:  # it had not ended when the profiler did
                continue
            name, link = event["name"], -1
            if name.startswith("ProfilerStep#"):
                role = "range"
            if role in ("launch", "gpu"):
                link = (event.get("args") or {}).get("correlation", -1)
            label = NO_LABEL if role == "launch" else labels.setdefault(name, len(labels))
            row, thread = (start, length, label, link), (event.get("pid"), event.get("tid"))
            if role == "gpu" or role == "operator":
                self._has_parts = True
                spans = self._devices[thread[0]] if role == "gpu" else self._threads[thread]
            elif role == "launch":
                spans = self._threads[thread]
            else:
                spans = self._others[thread]
                if role == "range":
                    self._ranges.numbers.extend(row)
                if role and not name.startswith("ProfilerStep#"):
                    spans = self._callers[thread]
            spans.numbers.extend(row)

    def profile(self) -> Profile:
        if not self._has_parts:
            for thread, callers in self._callers.items():
                self._others[thread].numbers.extend(callers.numbers)
            return self._self_times("function", self._others)
        lanes = [*self._devices.values(), *self._threads.values(), self._ranges]
        starts, ends = zip(*(spans.extent() for spans in lanes if spans.numbers), strict=True)
        whole = max(ends) - min(starts)
        if self._devices:
            profile = self._kernels()
            outside = sum(whole - device.covered() for device in self._devices.values())
        else:
            profile, together = self._self_times("operator", self._threads), Spans()
            while self._threads:
                together.numbers.extend(self._threads.popitem()[1].numbers)
            outside = whole - together.covered()
        profile.outside = max(outside, 0) * MICROSECOND
        return profile

    def _self_times(self, kind: PartKind, threads: dict[object, Spans]) -> Profile:
        own, calls = [0.0] * len(self._labels), [0] * len(self._labels)
        profile = Profile(kind)
        for key, thread in threads.items():
            if key in self._callers:
                self._add_callers(profile, key, *thread.stretches())
            for label, parent, length, _ in thread.nested():
                if label != NO_LABEL:
                    own[label] += length
                    calls[label] += 1
                    if parent != NO_LABEL:
                        own[parent] -= length
        for name, label in self._labels.items():
            if calls[label]:
                profile.add(name, max(own[label], 0) * MICROSECOND, calls[label])
        return profile

    def _kernels(self) -> Profile:
        launched_by = {
            link: parent
            for thread in self._threads.values()
            for _, parent, _, link in thread.nested()
            if link >= 0 and parent != NO_LABEL
        }
        profile, names = Profile("kernel"), list(self._labels)
        for device in self._devices.values():
            for _, length, label, link in device.in_order():
                profile.add(names[label], length * MICROSECOND)
                if link in launched_by:
                    profile.operators[names[label], names[launched_by[link]]] += length / 1e6
        if self._callers:
            work = np.concatenate([device.columns() for device in self._devices.values()], axis=1)
            for key in self._callers.keys() & self._threads.keys():
                self._add_callers(profile, key, *_launched(self._threads[key], work))
        return profile

    def _add_callers(
        self, profile: Profile, thread: object, moments: np.ndarray, lengths: np.ndarray
    ) -> None:
        known = [_caller(name) for name in self._labels]
        groups = {caller: number for number, caller in enumerate(known)}
        group_of = np.array([groups[caller] for caller in known])
        for group, length in self._callers[thread].under(group_of, moments, lengths).items():
            if length > 0 and (caller := known[group]):
                profile.under[caller] += length * MICROSECOND


def _launched(thread: Spans, work: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When the thread launched each of its kernels, and how long that ran."""
    starts, _, _, links = thread.columns()
    _, lengths, _, wanted = work
    order = np.argsort(links)
    launch = order[np.minimum(np.searchsorted(links[order], wanted), len(order) - 1)]
    is_own = (links[launch] == wanted) & (wanted >= 0)
    return starts[launch[is_own]], lengths[is_own]


def _caller(name: str) -> tuple[str, str] | None:
    """A function, a range of the user's, or a layer such as `nn.Module: Linear_0`."""
    if frame := _PYTHON_FRAME.fullmatch(name):
        return python_caller(frame[2], frame[1])
    return None if name.startswith("<") else (name, name.partition(": ")[0])
