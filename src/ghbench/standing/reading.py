"""A run as facts, also where no check was stored: by an earlier release, or by an import."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone

from ghbench.model.check import Check, Said
from ghbench.model.result import Result
from ghbench.model.run import Gate, Run, RunHeader
from ghbench.standing.facts import Fact, Part

_BEFORE_ALL = datetime.min.replace(tzinfo=timezone.utc)


def facts_of(whole: Run, attempts: Sequence[Run], checks: Sequence[Check]) -> list[Fact]:
    """`attempts` has a run for every attempt of each shard, and `whole` the newest of those."""
    if whole.shortfalls and not any(check.shortfalls or check.is_judged for check in checks):
        checks = []  # its shards were recorded one by one, and nothing saw that one is missing
    header = RunHeader(**whole.header_fields())
    known = {(part.shards[0].name, part.shards[0].attempt): part for part in attempts}
    covered = {shard for check in checks for shard in check.shards.items()}
    rest = [known[key] for s in whole.shards if (key := (s.name, s.attempt)) not in covered]
    date = whole.run_date or _BEFORE_ALL
    implied = list(_implied_checks(rest, [] if checks else whole.shortfalls, date))
    implied += [] if implied or checks else [Check(date=date)]
    return [
        Fact(
            check,
            header,
            [Part(known[key], check.verdicts.get(key[0], {})) for key in check.shards.items()],
        )
        for check in (*implied, *checks)
        if known.keys() >= check.shards.items()
    ]


def _implied_checks(parts: list[Run], shortfalls: list[str], date: datetime) -> Iterator[Check]:
    """Releases before checks gave each shard a gate, of which one named the others."""

    def precedence(part: Run) -> tuple[int, int]:
        return part.shards[0].attempt, len(gate.judged_with) if (gate := part.shards[0].gate) else 0

    left = {part.shards[0].name: part for part in sorted(parts, key=precedence, reverse=True)}
    while left or shortfalls:
        gate = next((part.shards[0].gate for part in left.values()), None)
        unjudged = [name for name, part in left.items() if not part.shards[0].gate]
        names = [next(iter(left)), *gate.judged_with] if gate else unjudged
        group = [left.pop(name) for name in names if name in left]
        yield Check(
            date=date,
            shards={part.shards[0].name: part.shards[0].attempt for part in group},
            shortfalls=shortfalls,
            verdicts={part.shards[0].name: dict(_verdicts(part)) for part in group},
            **gate.model_dump(include={*Check.model_fields} - {"verdicts"}) if gate else {},
            exit_status=int(bool(gate and not gate.passed)),
        )
        shortfalls = []


def _verdicts(part: Run) -> Iterator[tuple[int, Said]]:
    gate = part.shards[0].gate
    for row, result in enumerate(part.results):
        if gate and row in gate.verdicts:
            yield row, _said(result, gate, *gate.verdicts[row])
        elif result.paired:
            verdict = result.paired.verdict if result.gate else None
            yield row, _said(result, gate, verdict, result.paired.change)


def _said(result: Result, gate: Gate | None, verdict: str | None, change: float | None) -> Said:
    finding, value = result.paired, result.value
    old = value / (1 + change) if value and change is not None and change != -1 else None
    is_bad = verdict in ("regressed", "missing", "inconclusive")
    level = gate.fails_from if gate else "regression" if verdict == "regressed" else None
    return Said(
        state="suspect" if verdict == "regressed" and level == "suspect" else verdict or "",
        note=finding.note if finding else "",
        old=finding.old if finding else old,
        change=change,
        interval=finding.interval if finding else None,
        fails_from=level or (gate and not gate.passed and gate.fail_on) or None if is_bad else None,
    )
