"""A plan, for people and for a workflow's matrix."""

from typing import Any

from ghbench.errors import abridge, counted
from ghbench.report.blocks import Block, Heading, Table
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import LAUNCH_PLACEHOLDERS, fill_text
from ghbench.suite.plan import Plan
from ghbench.suite.selection import bundles, split

MOST_JOBS = 256  # GitHub's limit for a matrix


def plan_report(plan: Plan) -> list[Block]:
    rows = [[case.name, str(case.settings.repeat), _command(case)] for case in plan.cases]
    launches = sum(case.settings.warmup + case.settings.repeat for case in plan.cases)
    return [
        Heading(f"{counted(len(plan.cases), 'case')}, {counted(launches, 'launch')}", 2),
        Table(["case", "repeat", "command"], rows, ["repeat"]),
    ]


def _command(case: Case) -> str:
    later = {name: f"{{{{ {name} }}}}" for name in LAUNCH_PLACEHOLDERS}
    return fill_text(case.settings.run, later | case.values).strip()


def workflow_matrix(cases: list[Case]) -> dict[str, Any]:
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
        for index, part in enumerate(split(cases, count), 1)
    ]
    return {"include": jobs}
