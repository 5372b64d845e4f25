"""Which cases share a lease, a container, a setup or a server."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_known
from ghbench.suite.plan import Side

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


@dataclass(frozen=True)
class GpuNeed:
    count: int | Literal["all"]
    memory: float | None


def gpu_need(case: Case) -> GpuNeed | None:
    """The GPUs that a case needs, or None if it takes no lease, and sees what the job sees."""
    count, memory = case.settings.gpus, case.settings.gpu_memory
    if count is None and memory is None:
        return None
    return GpuNeed(1 if count is None else count, memory)


def container_key(case: Case) -> Hashable:
    if not (container := case.settings.container):
        return None
    setup = container.setup and fill_known(container.setup, case.values)
    return container.model_dump_json(exclude={"setup"}), setup


def setup_key(case: Case) -> Hashable:
    return _as_run(case, case.settings.setup or ""), tuple(case.settings.harness)


def server_key(case: Case) -> Hashable:
    if not (server := case.settings.server):
        return None
    command = fill_known(server.run, case.values)
    return command, setup_key(case), gpu_need(case), container_key(case), case.settings.node_count


def _as_run(case: Case, command: str) -> Hashable:
    variables = ((n, fill_known(text, case.values)) for n, text in case.settings.env.items())
    return fill_known(command, case.values), tuple(sorted(variables))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_gpus(cases: Iterable[Case]) -> dict[GpuNeed | None, list[Case]]:
    return grouped(cases, gpu_need)


def by_server(cases: Iterable[Case]) -> list[list[Case]]:
    """The cases grouped by their server. A case with no server stands alone."""
    return list(grouped(cases, lambda case: server_key(case) or case.name).values())


def kept_warm(cases: Iterable[Case]) -> set[str]:
    """The cases whose launches in a plain run share one start of a server."""
    return {c.name for c in cases if c.settings.server and not c.settings.server.restart}


def by_container(cases: Iterable[Case], sides: Sequence[Side]) -> list[list[Case]]:
    """The cases of each container, with those of one server side by side."""
    containers = grouped(cases, lambda case: tuple(container_key(s.own(case)) for s in sides))
    return [[case for served in by_server(own) for case in served] for own in containers.values()]


def by_setups(bundles: Iterable[list[Case]], sides: Sequence[Side]) -> list[list[list[Case]]]:
    """The bundles that may be launched in turn. One setup may undo another's work."""
    groups: dict[Hashable, list[list[Case]]] = {}
    for bundle in bundles:
        own = [(side, side.own(case)) for side in sides for case in bundle]
        setups = frozenset((s.name, setup_key(c)) for s, c in own if c.settings.setup or s.harness)
        groups.setdefault(setups, []).append(bundle)
    return list(groups.values())
