"""Where a run's time went, and the one change that would save the most of it."""

from collections import Counter
from collections.abc import Iterator

from ghbench.model.run import CaseRecord, Purpose, Run
from ghbench.model.units import format_duration
from ghbench.report.blocks import Block, Paragraph
from ghbench.stats.estimates import FIRST_LOOK

_NAMES: dict[str, tuple[Purpose, ...]] = {
    "waiting for GPUs": ("waiting",),
    "environments": ("environments",),
    "builds": ("builds", "base-builds", "kept-builds"),
    "server starts": ("servers",),
    "launches": ("launches",),
}
_AT_BEST = 15  # seconds that reused environments, or the start of a Slurm job, may take
_WORTH_SAYING, _WORTH_SHARE = 1, 0.05  # seconds, and of the whole


def bill_section(run: Run) -> list[Block]:
    spent = Counter[Purpose]()
    for shard in run.shards:
        spent.update(shard.spent)
    if not (total := spent.total()):
        return []
    parts = {name: sum(spent[each] for each in own) for name, own in _NAMES.items()}
    shown = (f"{name} {_time(s)}" for name, s in parts.items() if s >= total / 200)
    jobs = sum(bool(shard.spent) for shard in run.shards)
    whose = f"The {jobs:,} jobs'" if jobs > 1 else "The job's"
    text = f"{whose} time was {_time(total)}: {', '.join(shown)}."
    saving, change = max(_savings(run, spent))
    if saving >= max(_WORTH_SAYING, _WORTH_SHARE * total):
        text += f" To save the most, up to {_time(saving)}, {change}."
    return [Paragraph(text)]


def _savings(run: Run, spent: Counter[Purpose]) -> Iterator[tuple[float, str]]:
    """Each change with what it could save. One that only shrinks a cost is taken to halve it."""
    at_best = _AT_BEST * len(run.shards)
    yield spent["waiting"] - at_best, "run fewer jobs at once on these GPUs"
    if not any(shard.pairing and shard.pairing.folder for shard in run.shards):
        yield spent["base-builds"], "name the base's build folder under `keep`"
    yield spent["builds"] / 2, "give `setup` a compiler cache, such as ccache"
    beyond_reuse = spent["environments"] - at_best
    yield beyond_reuse, "use a runner that keeps its disk, since the next job reuses environments"
    yield spent["servers"] / 2, "make the server start sooner, or let more cases share it"
    for case in run.cases:
        seconds = sum(each.seconds + each.waited for each in case.order)
        if _is_noisy(case, run):
            share = 1 - FIRST_LOOK / len(case.order)
            yield seconds * share, f"make {case.name} steadier: `ghbench calibrate` shows how"
        yield sum(each.seconds for each in case.order) / 2, f"shorten the launches of {case.name}"


def _is_noisy(case: CaseRecord, run: Run) -> bool:
    """Whether noise, and no proof, took its launches."""
    if len(case.order) <= 2 * FIRST_LOOK or any(each.is_changed for each in case.outputs):
        return False
    verdicts = {
        r.paired.verdict for r in run.results if r.case == case.name and r.gate and r.paired
    }
    return bool(verdicts) and verdicts.isdisjoint({"regressed", "improved"})


def _time(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else format_duration(seconds)
