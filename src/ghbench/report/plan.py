"""A plan, for people and for a workflow's matrix."""

from typing import Any

from ghbench.errors import abridge, counted
from ghbench.report.blocks import Block, Heading, Table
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


def _command(case: Case) -> str:
    return fill_known(case.settings.run, case.values).strip()


def _needs(case: Case) -> list[str]:
    need, container, server = gpu_need(case), case.settings.container, case.settings.server
    return [
        str(need.count) if need else "",
        container.image if container else "",
        fill_known(server.run, case.values).strip() if server else "",
    ]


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
