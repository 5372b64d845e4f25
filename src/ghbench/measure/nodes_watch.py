"""Watches the GPUs of every node during one launch."""

from typing import Any

from ghbench.machine.telemetry import Watch
from ghbench.measure.crew import Crew
from ghbench.measure.runners.nodes.node import answers
from ghbench.model.evidence import GpuEvidence, NodeEvidence


class NodesWatch(Watch):
    def __init__(self, crew: Crew, *of_the_first: Any):
        super().__init__(*of_the_first)
        self._crew, self._seen = crew, list[dict[str, Any]]()

    def __enter__(self) -> Watch:
        answers(node.ask("watch", **self._crew.place) for node in self._crew.nodes)
        return super().__enter__()

    def __exit__(self, error: object, *_: object) -> None:
        asked = [node.ask("drop_watch" if error else "watched") for node in self._crew.nodes]
        super().__exit__(error)
        self._seen = [] if error else answers(asked)

    @property
    def peak_gpu_memory(self) -> float | None:
        peaks = [super().peak_gpu_memory, *(each["memory"] for each in self._seen)]
        return max(filter(None, peaks), default=None)

    @property
    def energy(self) -> float | None:
        used = [super().energy, *(each["energy"] for each in self._seen)]
        return sum(filter(None, used)) if all(used) else None

    def evidence(self) -> GpuEvidence | None:
        if not (first := super().evidence()):
            return None
        seen = zip(self._crew.nodes, self._seen, strict=True)
        others = {n.name: NodeEvidence(**each["evidence"]) for n, each in seen if each["evidence"]}
        every = {self._crew.workspace.allocation.first: first, **others}
        reasons = (
            f"{each.disturbance} on {name}" for name, each in every.items() if each.disturbance
        )
        return first.model_copy(update={"nodes": others, "disturbance": " and ".join(reasons)})
