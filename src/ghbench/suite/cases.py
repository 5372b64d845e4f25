"""A suite file to its cases. Every mistake in the file is found here, before anything runs."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ghbench.errors import BadInput, suggest
from ghbench.model.base import Model, digest
from ghbench.model.capacity import CAPACITY
from ghbench.model.params import Params, canonical_params, case_name, params_key
from ghbench.suite.checking import Blame, checked
from ghbench.suite.document import Document, Location
from ghbench.suite.matrix import MAX_CASES, Combination, expand
from ghbench.suite.placeholders import (
    LAUNCH_PLACEHOLDERS,
    NODE_PLACEHOLDERS,
    RESERVED_PLACEHOLDERS,
    fill_command,
    fill_known,
    fill_text,
    names_in,
)
from ghbench.suite.schema import Benchmark, MetricSettings, Suite

_COMMAND_KEYS = {"run", "setup", "reset"}
# Filled in when a launch starts. The placeholders of other keys are filled in here.
_LAUNCH_KEYS = _COMMAND_KEYS | {"env", "path", "ready", "files"}
_LATER = {"tree": "{{ tree }}"}  # an install line is filled in for each side
_DEFINING = {"run", "env", "setup", "warmup", "run_for", "gpus", "server", "container", "turns"}
_DEFINING |= {"nodes"}
_LITERAL_KEYS = {"relative-to"}
_SHORTHANDS = {"results": "path", "server": "run", "container": "image", "outputs": "files"}


class Case(Model):
    benchmark: str
    params: Params
    values: dict[str, str]  # vars and params as typed: `12.0` in an image's tag is not `12`
    settings: Benchmark
    inputs: str = ""  # in a race, the name that its seed shares with the other candidates'
    partner: str | None = None  # the case that `relative-to` names
    partner_params: Params = {}  # noqa: RUF012
    # Globs under `metrics` that set a limit for this very benchmark, and so must match.
    due_metrics: list[str] = []  # noqa: RUF012
    # Keys of `results` that it has from `defaults`, which may be meant for another's format.
    shared_options: list[str] = []  # noqa: RUF012

    @property
    def name(self) -> str:
        return case_name(self.benchmark, self.params)

    def uses(self, placeholder: str) -> bool:
        texts = (self.settings.run, *self.settings.env.values())
        return any(placeholder in names_in(text) for text in texts)

    @property
    def definition(self) -> str:
        """A digest that changes with what a launch does, and not with how often it is done."""
        keys = self.settings.model_dump(mode="json", include=_DEFINING, exclude_defaults=True)
        if capacity := self.settings.capacity:
            keys["capacity"] = capacity.model_dump(mode="json", exclude={"start"})
        if self.settings.results and self.settings.results.reduce:
            keys["reduce"] = self.settings.results.reduce
        return digest([keys, {name: self.values.get(name) for name in names_in(str(keys))}], 8)


@dataclass
class ExpandedSuite:
    suite: Suite
    cases: list[Case]


def expand_suite(
    document: Document,
    variables: Mapping[str, str],
    forced: Mapping[str, Any],
    may_lack_variables: bool = False,
    axes: Mapping[str, str] = {},
) -> ExpandedSuite:
    """The suite and its cases.

    `variables` overrides `vars`, `forced` each benchmark's keys, and `axes` their matrices' lists.
    """
    if not isinstance(document.data, dict):
        raise document.error((), "expected a mapping with the key `benchmarks`")
    data = {key: value for key, value in document.data.items() if value is not None}
    # These may hold placeholders, so they are checked once `vars` are known.
    templates = {key: data.pop(key) for key in ("python", "slurm") if key in data}
    suite = checked(Suite, data, document.error)
    for name in variables:
        if name not in suite.vars and not may_lack_variables:
            raise BadInput(
                f"--set {name}: {document.name} has no such entry under `vars`. "
                f"{suggest(name, suite.vars)}"
            )
    suite.vars |= variables
    filled = {
        key: _resolve(v, (key,), suite.vars | _LATER, document.error)
        for key, v in templates.items()
    }
    suite = checked(Suite, data | filled | {"vars": suite.vars}, document.error)

    cases: list[Case] = []
    for name in suite.benchmarks:
        cases += _expand_benchmark(document, suite, name, forced, axes)
        if len(cases) > MAX_CASES:
            raise document.error(("benchmarks",), f"it makes more than {MAX_CASES:,} cases")
    return ExpandedSuite(suite, cases)


def _expand_benchmark(
    document: Document, suite: Suite, name: str, forced: Mapping[str, Any], axes: Mapping[str, str]
) -> list[Case]:
    def blame(location: Location, message: str) -> BadInput:
        own, default = ("benchmarks", name, *location), ("defaults", *location)
        is_default = location and own not in document.lines and default in document.lines
        return document.error(default if is_default else own, message)

    if not name.strip():
        raise blame((), "a benchmark needs a name")
    keys = functools.reduce(
        _overlay, [suite.defaults, suite.benchmarks[name], forced], dict[str, Any]()
    )
    matrix = keys.pop("matrix", {})
    if axes and isinstance(matrix, dict):
        matrix = matrix | {key: [value] for key, value in axes.items() if key in matrix}
        keys.pop("relative-to", None)  # its partner may be another value
    # Under `defaults`, a limit is meant for those benchmarks that have the metric.
    defaults = suite.defaults if len(suite.benchmarks) > 1 else {}
    shared, reading = defaults.get("metrics") or (), defaults.get("results")
    cases: dict[object, Case] = {}
    for combination in expand(matrix, lambda at, message: blame(("matrix", *at), message)):
        values = suite.vars | combination
        for word in values.keys() & RESERVED_PLACEHOLDERS:
            message = f"'{word}' is ghbench's own placeholder. Rename yours"
            is_var = word in suite.vars
            raise document.error(("vars", word), message) if is_var else blame(("matrix",), message)
        if "capacity" in keys and "load" in values:
            raise blame(("capacity",), "it sets {{ load }} itself. Rename your own `load`")
        later = ("load",) * ("capacity" in keys) + NODE_PLACEHOLDERS * ("nodes" in keys)
        settings = checked(Benchmark, _resolve(keys, (), values, blame, later), blame)
        if settings.nodes:
            values = _with_nodes(values, settings.nodes, blame)
        settings.harness = [*suite.harness, *settings.harness]
        params = {key: text for key, text in combination.items() if key not in settings.not_params}
        case = Case(
            benchmark=name,
            params=canonical_params(params),
            values=values,
            settings=settings,
            due_metrics=[g for g, s in settings.metrics.items() if s.has_limit and g not in shared],
            shared_options=[k.replace("-", "_") for k in reading]
            if isinstance(reading, dict)
            else [],
        )
        if cases.setdefault(params_key(case.params), case) is not case:
            raise blame(("matrix",), f"it makes the case '{case.name}' twice")
        _check_time_budget(case.settings, blame)
        _check_server(case, blame)
        _check_capacity(case, blame)
    for case in cases.values():
        if (partner := _partner(case, cases, blame)) is not case:
            case.partner, case.partner_params = partner.name, partner.params
    return list(cases.values())


def _with_nodes(values: Combination, nodes: int, blame: Blame) -> Combination:
    for name in values.keys() & NODE_PLACEHOLDERS:
        if (name, values[name]) != ("nodes", str(nodes)):
            raise blame(("nodes",), f"it sets {{{{ {name} }}}} itself. Rename your own `{name}`")
    return values | {"nodes": str(nodes)}


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """`above` laid over `below`. Mappings such as `env` join, and an empty key drops a default."""
    joined, above = dict(below), dict(above)
    for key, main in _SHORTHANDS.items():
        if isinstance(above.get(key), (str, list) if key == "outputs" else str):
            above[key] = {main: above[key]}
    for key, value in above.items():
        both_map = isinstance(value, dict) and isinstance(below.get(key), dict)
        joined[key] = below[key] | value if both_map and key != "matrix" else value
    return {key: value for key, value in joined.items() if value is not None}


def _resolve(
    value: Any, location: Location, values: Combination, blame: Blame, later: tuple[str, ...] = ()
) -> Any:
    if location and location[0] in _LITERAL_KEYS:
        return value
    if isinstance(value, dict):
        return {
            key: _resolve(item, (*location, key), values, blame, later)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [
            _resolve(item, (*location, n), values, blame, later) for n, item in enumerate(value)
        ]
    if not isinstance(value, str):
        return value

    if "\0" in value:
        raise blame(location, "it holds a NUL character")
    at_launch = bool(_LAUNCH_KEYS.intersection(location[:2])) or location == ("profile", "results")
    known = dict.fromkeys((*LAUNCH_PLACEHOLDERS, *later) if at_launch else (), "") | values
    for name in names_in(value):
        if name not in known:
            workflow = "A suite is not a workflow: pass ${{ }} values with `set`. "
            hint = workflow if "${{" in value else ""
            raise blame(location, f"unknown placeholder '{name}'. {hint}{suggest(name, known)}")
    formula = re.search(r"\{\{\s*(\w+)\s*[-+*/|%] [^{}]*\}\}", value)
    if formula and formula[1] in known:
        raise blame(location, f"a placeholder holds one name, and {formula[0]} holds more")
    if location[-1] in _COMMAND_KEYS and "env" not in location:
        if habit := re.search(r"\$(\{\{\s*\w[^{}]*\}\})", value):
            raise blame(location, f"bash would read {habit[0]} as a variable. Write {habit[1]}")
        try:
            fill_command(value, known)
        except ValueError as error:
            raise blame(location, str(error)) from None
    return value if at_launch else fill_text(value, values)


def _check_time_budget(settings: Benchmark, blame: Blame) -> None:
    if settings.run_for and not (settings.results or settings.turns):
        raise blame(
            ("run-for",), "it needs `results` or `turns`, since `wall_time` would be the budget"
        )
    if settings.run_for and settings.timeout and settings.timeout <= settings.run_for:
        raise blame(("timeout",), "it must be longer than `run-for`")


def _check_server(case: Case, blame: Blame) -> None:
    if not (server := case.settings.server):
        return
    if case.settings.turns:
        raise blame(("turns",), "a server cannot take turns. Remove `turns` from this benchmark")
    told = [name for text in (server.run, *case.settings.env.values()) for name in names_in(text)]
    if not server.ready and "port" not in told:
        raise blame(("server",), "it needs `ready`, or {{ port }} in its command")
    if server.ready and not re.match("https?://", fill_known(server.ready, case.values)):
        raise blame(("server", "ready"), "write a URL, as in http://127.0.0.1:{{ port }}/health")


def _check_capacity(case: Case, blame: Blame) -> None:
    settings, capacity = case.settings, case.settings.capacity
    if not capacity:
        return
    earlier = (settings.setup or "", settings.server.run if settings.server else "")
    mistakes = {
        "its client needs {{ load }}, in `run` or in `env`": not case.uses("load"),
        "it needs `results`, to read the client's metrics": not settings.results,
        "one server takes all loads, so only the client may use {{ load }}": any(
            "load" in names_in(text) for text in earlier
        ),
        "it cannot go with `turns` or `outputs`": settings.turns or settings.outputs.files,
        "its `max` is below its `start`": capacity.max and capacity.max < float(capacity.start),
    }
    for mistake in filter(mistakes.get, mistakes):
        raise blame(("capacity",), mistake)
    if "*" in settings.metrics:  # a list of metrics keeps the one that the key asks for
        settings.metrics.setdefault(CAPACITY, MetricSettings())


def _partner(case: Case, cases: Mapping[object, Case], blame: Blame) -> Case:
    wanted = canonical_params(case.settings.relative_to)
    for name in wanted:
        if name not in case.params:
            raise blame(("relative-to", name), f"no such param. {suggest(name, case.params)}")
    partner = cases.get(params_key(case.params | wanted))
    if partner is None:  # `include` may have given one variant extra params, such as a time budget
        candidates = [other for other in cases.values() if _is_variant(other, case, wanted)]
        if len(candidates) != 1:
            name = case_name(case.benchmark, case.params | wanted)
            raise blame(("relative-to",), f"'{case.name}' needs '{name}', which the matrix lacks")
        partner = candidates[0]
    return partner


def _is_variant(other: Case, case: Case, wanted: Params) -> bool:
    expected = case.params | wanted
    return other.params.keys() >= wanted.keys() and all(
        expected.get(name, value) == value for name, value in other.params.items()
    )
