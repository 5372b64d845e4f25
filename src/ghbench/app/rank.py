"""Races the values of variables or matrix keys, and says which is best."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from ghbench.app.candidates import Trees, listed_values
from ghbench.app.job import Job
from ghbench.app.measure import measure
from ghbench.app.other_side import with_replayed_python
from ghbench.app.pairing import trees_folder
from ghbench.app.planning import Execution, LoadedSuite, Selection, load_suite, make_plan
from ghbench.errors import BadInput, CheckFailed, suggest
from ghbench.files import write_atomically
from ghbench.model.params import canonical_params, case_name, params_key
from ghbench.model.ranking import RANKING_FILE, Rankings
from ghbench.report.blocks import Paragraph
from ghbench.report.ranking import headline, ranking_report, winning_line
from ghbench.suite.cases import Case
from ghbench.suite.matrix import same_value
from ghbench.suite.plan import Entry, Plan, Race, Side
from ghbench.suite.sharing import grouped, setup_key

MOST_CANDIDATES = 256
Values = dict[str, str]


@dataclass(frozen=True)
class Raced:
    over: tuple[tuple[str, str], ...]
    metric: str | None
    margin: float


def rank(
    job: Job,
    raced: Raced,
    selection: Selection,
    slurm: bool | None,
    max_time: float | None,
    testbed: str | None,
    output: Path,
    show_output: bool,
    json: Path | None,
) -> None:
    suite, folder = load_suite(job, selection), output / "ranking"
    candidates = _candidates(raced, suite)
    suites = [_with_values(job, suite, values) for values in candidates]
    _refuse_idle_names(candidates, suites)
    how = Execution(slurm, max_time, None, None, testbed, None, None, output, show_output, None)
    plan = make_plan(job, suite, how)
    plan = plan.model_copy(update={"sides": [with_replayed_python(job, plan.sides[0])]})
    (folder / RANKING_FILE).unlink(missing_ok=True)
    with trees_folder(job, plan) as place:
        trees = Trees(job, suite, plan, None, place, output.resolve())
        run = measure(job, _race(trees, raced, candidates, suites), folder)
    if not (folder / RANKING_FILE).exists():
        raise CheckFailed(f"nothing was measured: {next(iter(run.problems), 'time ran out')}")
    found = Rankings.model_validate_json((folder / RANKING_FILE).read_bytes())
    if json:
        write_atomically(json, found.model_dump_json(indent=2) + "\n")
    variables = suite.settings.vars.keys()
    lines = [winning_line(each, variables) for each in found.rankings]
    job.set_outputs(headline=headline(found), best="\n".join(filter(None, lines)))
    job.show(ranking_report(found, run, variables, raced.margin))
    _draw(job, found, folder / "ranking.png")
    if not all(lines):
        raise CheckFailed(headline(found))


def _candidates(raced: Raced, suite: LoadedSuite) -> list[Values]:
    if not raced.over:
        raise BadInput("name the values to race, as in --over batch=8,16,32")
    lists = {name: listed_values(name, listed) for name, listed in raced.over}
    if len(lists) < len(raced.over):
        raise BadInput("--over names one variable twice. List its values once, with commas")
    known = {name for case in suite.selected for name in case.values}
    for name in lists.keys() - known:
        raise BadInput(f"--over {name}: no such variable or matrix key. {suggest(name, known)}")
    if (count := math.prod(map(len, lists.values()))) > MOST_CANDIDATES:
        raise BadInput(f"--over makes {count:,} candidates, and the limit is {MOST_CANDIDATES}")
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]


def _with_values(job: Job, suite: LoadedSuite, values: Values) -> LoadedSuite:
    """The suite with only the cases that these values change."""
    variables = [(name, value) for name, value in values.items() if name in suite.settings.vars]
    selection = replace(suite.selection, select=(), skip=(), set=(*suite.selection.set, *variables))
    varied = load_suite(job, selection, axes=values)
    wanted = {_setting(case, values) for case in suite.selected}
    own = (case for case in varied.cases if _setting(case, values) in wanted)
    fitting = [c for c in own if all(same_value(c.values.get(n, ""), v) for n, v in values.items())]
    return replace(varied, selected=fitting)


def _setting(case: Case, raced: Values) -> Hashable:
    return case.benchmark, params_key({n: v for n, v in case.params.items() if n not in raced})


def _refuse_idle_names(candidates: list[Values], suites: list[LoadedSuite]) -> None:
    """A name that changes nothing would give a ranking of noise."""
    for name in candidates[0]:
        others = grouped(range(len(suites)), lambda n: str(candidates[n] | {name: ""}))  # noqa: B023
        versions = ({_definition(suites[n]) for n in own} for own in others.values())
        if all(len(own) == 1 for own in versions):
            raise BadInput(f"--over {name}: nothing that is measured uses {{{{ {name} }}}}")


def _definition(suite: LoadedSuite) -> str:
    return str([suite.settings.python, *(case.definition for case in suite.selected)])


def _race(trees: Trees, raced: Raced, candidates: list[Values], suites: list[LoadedSuite]) -> Plan:
    plan, cases, entries = trees.plan, list[Case](), list[Entry]()
    builds = grouped(
        range(len(suites)),
        lambda n: (str(suites[n].settings.python), frozenset(map(setup_key, suites[n].selected))),
    )
    sides: list[Side] = []
    for number, own in enumerate(builds.values()):
        side = plan.sides[0].model_copy(
            update={"python": suites[0].settings.python or plan.sides[0].python}
        )
        if len(builds) > 1:
            side = trees.varied(suites[own[0]], trees.folder / str(number))
        sides.append(side.model_copy(update={"name": "head", "cases": {}}))
        for who, case in ((n, each) for n in own for each in suites[n].selected):
            others = {name: v for name, v in case.params.items() if name not in candidates[who]}
            params, inputs = (
                others | canonical_params(candidates[who]),
                case_name(case.benchmark, others),
            )
            cases.append(case.model_copy(update={"params": params, "inputs": inputs}))
            about = {"benchmark": case.benchmark, "params": others}
            entries.append(Entry(case=cases[-1].name, candidate=who, side=number, **about))
    usual = trees.suite.settings.vars
    race = Race(
        candidates=candidates,
        entries=entries,
        trusted=max(
            range(len(candidates)), key=lambda n: len(candidates[n].items() & usual.items())
        ),
        metric=raced.metric,
        margin=raced.margin,
    )
    changes = {"cases": cases, "sides": sides, "checkout": plan.sides[0], "race": race}
    return plan.model_copy(update=changes)


def _draw(job: Job, found: Rankings, path: Path) -> None:
    from ghbench.report.figures.ranking import ranking_panels  # matplotlib is slow to import
    from ghbench.report.figures.sheet import render

    path.unlink(missing_ok=True)
    if panels := ranking_panels(found):
        write_atomically(path, render(panels, "", "png"))
        job.show([Paragraph(f"{path} shows the ranking.")])
