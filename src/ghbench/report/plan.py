"""A plan, for people and for a workflow's matrix."""

from collections.abc import Mapping
from typing import Any

from ghbench.errors import abridge, counted
from ghbench.model.noise import Experience
from ghbench.model.units import format_duration
from ghbench.report.blocks import Block, Heading, Paragraph, Table
from ghbench.report.results import unaffected_section
from ghbench.schedule.price import least_and_most, price
from ghbench.stats.betting import launches_to_prove
from ghbench.stats.verdict import error_share
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_known
from ghbench.suite.plan import Plan
from ghbench.suite.selection import bundles, split
from ghbench.suite.sharing import gpu_need

MOST_JOBS = 256  # GitHub's limit for a matrix


def plan_report(plan: Plan) -> list[Block]:
    rows = [
        [case.name, str(case.settings.repeat), *_needs(case), _command(case)] for case in plan.cases
    ]
    headings = ["case", "repeat", "gpus", "image", "server", "command"]
    launches = sum(case.settings.warmup + case.settings.repeat for case in plan.cases)
    return [
        Heading(f"{counted(len(plan.cases), 'case')}, {counted(launches, 'launch')}", 2),
        Table(headings, rows, ["repeat", "gpus"]).without_empty_columns(),
    ]


def price_report(plan: Plan, max_rounds: int | None, known: Experience) -> list[Block]:
    """The plan of a paired run, with the least and the most that it can cost."""
    counts = least_and_most(plan.cases, max_rounds, known)

    def ranges(cases: list[Case]) -> list[str]:
        least, most = (price(cases, each, known) for each in counts)
        time = [format_duration(p.seconds) for p in (least, most) if p.seconds]
        starts = f"{least.starts:,} to {most.starts:,}" if most.starts else ""
        return [f"{least.launches:,} to {most.launches:,}", starts, " to ".join(time)]

    launches, starts, time = ranges(plan.cases)
    total = [counted(len(plan.cases), "case"), f"{launches} launches"]
    total += [starts and f"{starts} server starts", time]
    rows = [[case.name, *ranges([case]), *_needs(case), _command(case)] for case in plan.cases]
    numeric = ["launches", "server starts", "time", "gpus"]
    proof = launches_to_prove(error_share(len(plan.cases), 1))
    notes = [
        f"A quiet, unchanged case takes the least. Proving a slowdown takes {proof} measured "
        "launches or more, and only a very noisy case takes the most.",
        "With --max-time, a case that leans towards a slowdown may go on until then."
        * bool(plan.deadline and not max_rounds),
        "For times, give a history that has a run of each case, or its calibration." * (not time),
    ]
    return [
        Heading(", ".join(filter(None, total)), 2),
        Table(
            ["case", *numeric, "image", "server", "command"], rows, numeric
        ).without_empty_columns(),
        Paragraph(" ".join(filter(None, notes))),
        *unaffected_section(plan.shard.unaffected),
    ]


def _command(case: Case) -> str:
    return fill_known(case.settings.run, case.values).strip()


def _needs(case: Case) -> list[str]:
    need, container, server = gpu_need(case), case.settings.container, case.settings.server
    return [
        (str(need.count) if need else "")
        + f" on {case.settings.nodes} nodes" * (case.settings.node_count > 1),
        container.image if container else "",
        fill_known(server.run, case.values).strip() if server else "",
    ]


def workflow_matrix(cases: list[Case], costs: Mapping[str, float] = {}) -> dict[str, Any]:
    """A job for each group of cases that must stay together. `shard` tells merge what to expect."""
    count = min(len(bundles(cases)), MOST_JOBS)
    jobs = [
        {
            "name": abridge((case.name for case in part), 1),
            "shard": f"{index}/{count}",
            "benchmark": part[0].benchmark,
            "params": {
                name: value
                for name, value in part[0].params.items()
                if all(case.params.get(name) == value for case in part)
            },
        }
        for index, part in enumerate(split(cases, count, costs), 1)
    ]
    return {"include": jobs}
