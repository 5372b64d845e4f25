"""Holds each launch's outputs against the base's first, and keeps what a report may need."""

import functools
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ghbench.masking import Mask
from ghbench.model.base import slug
from ghbench.model.outputs import NamedOutput, OutputFinding
from ghbench.model.run import SideName
from ghbench.outputs.closeness import Tolerance
from ghbench.outputs.launch_outputs import Key, Output, write_to
from ghbench.outputs.parts import Difference, curves, difference, floor_of, has_nan, is_blank
from ghbench.outputs.rules import Rules
from ghbench.schedule.launches import Seen
from ghbench.suite.cases import Case
from ghbench.suite.focus import Focus
from ghbench.verdict.outputs import (
    CUT_SHORT,
    FAR,
    LENGTH,
    NAN,
    PRESENCE,
    WHOLE,
    Distance,
    OutputRuling,
    Sighting,
)

_FAR = Distance(FAR, agrees=False)


class Given(NamedTuple):
    """What one launch gave."""

    outputs: Mapping[Key, Output]
    toss: int
    seed: int  # launches with different ones have different inputs
    is_narrowed: bool


@dataclass
class _Furthest:
    """The launch of one side that was furthest from the base's first."""

    rank: tuple[int, float]
    parts: dict[str, Difference]
    pair: tuple[Output, Output] | None  # kept only if they disagree
    account: dict[str, Any] = field(default_factory=dict)


@dataclass
class TwoSides:
    case: Case
    rules: Rules
    focus: Focus | None
    _mask: Mask = field(default_factory=Mask)
    _reference: Given | None = None
    _waiting: Given | None = None  # head's, for the base's launch of its toss
    _sides: dict[Key, set[SideName]] = field(default_factory=lambda: defaultdict(set))
    _furthest: dict[tuple[Key, SideName], _Furthest] = field(default_factory=dict)
    _floors: dict[tuple[Key, str], float] = field(default_factory=dict)  # in the reference
    _blank: set[Key] = field(default_factory=set)

    def take(self, side: SideName, given: Given) -> list[Seen]:
        for key in given.outputs:
            self._sides[key].add(side)
        if self._reference and self._reference.seed == given.seed:
            return list(self._compared(side, given))
        if side == "head":
            self._waiting = given
            return []
        self._reference, waiting, self._waiting = given, self._waiting, None
        self._floors.clear()
        self._blank |= {key for key, own in given.outputs.items() if self._is_blank(key, own)}
        return (
            list(self._compared("head", waiting)) if waiting and waiting.seed == given.seed else []
        )

    @property
    def seed_in_dispute(self) -> int | None:
        """Once head has disagreed, only the same inputs can show whether the base does too."""
        has_disagreed = any(each.rank[0] for each in self._furthest.values())
        return self._reference.seed if self._reference and has_disagreed else None

    def _compared(self, side: SideName, given: Given) -> Iterator[Seen]:
        assert self._reference
        names = {key.name for key in given.outputs}
        for key, theirs in self._reference.outputs.items():
            if ours := given.outputs.get(key):
                parts = self._differences(key, theirs, ours)
            elif given.is_narrowed or (self.case.settings.run_for and key.name in names):
                continue  # a launch that is stopped may not have reached these params
            else:
                parts = {PRESENCE: Difference(_FAR, note="a launch did not give it")}
            distances = {part: found.distance for part, found in parts.items()}
            rank = (
                sum(not d.agrees for d in distances.values()),
                max(d.size for d in distances.values()),
            )
            if (key, side) not in self._furthest or rank > self._furthest[key, side].rank:
                pair = (theirs, ours) if ours and rank[0] and side == "head" else None
                self._furthest[key, side] = _Furthest(rank, parts, pair)
            is_fair = self._reference.toss < given.toss
            yield Seen(key, self._gate(key), Sighting(side == "head", distances, is_fair))

    def _differences(
        self, key: Key, theirs: Output, ours: Output, wider_by: Mapping[str, float] = {}
    ) -> dict[str, Difference]:
        steps, is_sequence = min(theirs.steps, ours.steps), max(theirs.steps, ours.steps) > 1
        with theirs.parts() as old, ours.parts() as new:
            found = {}
            for part in {**old, **new}:
                floor = functools.partial(self._floor, key, part, theirs)
                tolerance = functools.partial(self._tolerance, key, part)
                if share := wider_by.get(part):
                    tolerance = functools.partial(tolerance, wider=(share * floor(), share))
                was, now = old.get(part, []), new.get(part, [])
                found[part] = difference(was, now, steps, tolerance, is_sequence, floor)
            has_unseen = ours.steps > steps or any(d.distance == _FAR for d in found.values())
            if has_unseen and has_nan(new) and not has_nan(old):
                found[NAN] = Difference(_FAR._replace(is_nan=True), note="it has a new NaN")
        note = f"{theirs.steps:,} step{'s' * (theirs.steps > 1)} became {ours.steps:,}"
        if theirs.steps != ours.steps and not self.case.settings.run_for:
            found[LENGTH] = Difference(_FAR, steps, note)
        if 2 * ours.steps < theirs.steps:
            found[CUT_SHORT] = Difference(_FAR, steps, note)
        return found if is_sequence else {p: replace(d, step=None) for p, d in found.items()}

    def _floor(self, key: Key, part: str, reference: Output) -> float:
        if (key, part) not in self._floors:
            with reference.parts() as parts:  # opened anew, since a comparison is reading it
                self._floors[key, part] = floor_of(parts.get(part, []))
        return self._floors[key, part]

    def _tolerance(
        self, key: Key, part: str, dtype: str, wider: tuple[float, float] | None = None
    ) -> Tolerance:
        usual = self.rules.tolerance(self.case.name, key.name + part, dtype)
        return Tolerance(usual.atol + wider[0], usual.rtol + wider[1]) if wider else usual

    def _is_blank(self, key: Key, output: Output) -> bool:
        with output.parts() as parts:
            return all(
                is_blank(own, functools.partial(self._tolerance, key, part))
                for part, own in parts.items()
            )

    def _gate(self, key: Key) -> bool | None:
        asked = self.case.settings.outputs.gate
        if self.focus and (self.focus.metric or self.focus.output):
            return self.focus.wants(self._named(key))
        return True if asked is None and not key.is_unasked else asked

    def _named(self, key: Key) -> NamedOutput:
        name, params = self._mask.text(key.name), json.loads(self._mask.text(key.params))
        return NamedOutput(name=name, params=params, case=self.case.name)

    def findings(self, rulings: Mapping[Hashable, OutputRuling]) -> list[OutputFinding]:
        found = []
        for key, sides in self._sides.items():
            ruling, account = rulings.get(key), dict[str, Any]()
            if ruling and ruling.launches:
                account = self._account(key, ruling)
            elif "base" in sides:
                account = {"status": "varies", "note": "no two launches could be compared in it"}
            about = dict(self._named(key)) | {"gate": self._gate(key)}
            found.append(OutputFinding(**about, **account or {"status": "new"}))
        return found

    def _account(self, key: Key, ruling: OutputRuling) -> dict[str, Any]:
        own, part = self._shown(key, ruling)
        return {
            **{n: getattr(own.parts[part], n) for n in ("step", "note", "closeness", "diff")},
            **{n: getattr(ruling, n) for n in ("status", "variation", "launches", "differing")},
            "part": "" if part in WHOLE else self._mask.text(part),
            "is_blank": key in self._blank and ruling.status == "same",
            **own.account,
        }

    def _shown(self, key: Key, ruling: OutputRuling) -> tuple[_Furthest, str]:
        """The launch and the part that the ruling rests on."""
        is_the_bases = ruling.status == "varies" and not ruling.is_open
        own = self._furthest[key, "base" if is_the_bases else "head"]

        def weight(part: str) -> tuple[bool, bool, float]:
            distance = own.parts[part].distance
            return not distance.agrees, part == ruling.part, distance.size

        return own, max(own.parts, key=weight)

    def finish(self, rulings: Mapping[Hashable, OutputRuling], folder: Path) -> None:
        """Looks closer at the outputs that differ, keeps them in `folder`, and drops all files."""
        for (key, _), own in self._furthest.items():
            if own.pair and rulings[key].status == "differs":
                own.account = self._closer_look(key, own.pair, self._shown(key, rulings[key])[1])
                name = slug(self._named(key).label)
                for side, output in zip(("base", "head"), own.pair, strict=True):
                    write_to(folder / side / slug(self.case.name) / name, output)
            own.pair = None
        self._reference = self._waiting = None

    def _closer_look(self, key: Key, pair: tuple[Output, Output], part: str) -> dict[str, Any]:
        if max(each.steps for each in pair) == 1:
            return {}
        step = self._furthest[key, "head"].parts[part].step
        base = self._furthest.get((key, "base"))
        if (own := base and base.parts.get(part)) and not own.distance.agrees:
            beyond = self._differences(key, *pair, {part: 2 * own.largest})[part]
            step = step if beyond.distance.agrees else beyond.step
        with pair[0].parts() as old, pair[1].parts() as new:
            drawn = next(iter(old)) if part in WHOLE else part
            return {"step": step, "curves": curves(old.get(drawn, []), new.get(drawn, []), step)}
