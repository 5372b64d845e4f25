"""The other nodes, as they serve one side: its containers and commands there, and their GPUs."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghbench.machine.leases import NoGpus
from ghbench.machine.process import Sink, ending
from ghbench.machine.stopping import POLL_SECONDS
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.nodes.allocation import NODE_RANK
from ghbench.measure.runners.nodes.node import (
    Answer,
    Node,
    NodeError,
    Refusal,
    RemoteCommand,
    answers,
)
from ghbench.measure.runners.nodes.ranks import Followers, Ranks
from ghbench.measure.workspace import Check, Workspace
from ghbench.programs import users_environment
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_command
from ghbench.suite.sharing import gpu_need

Prepare = Callable[[str, int], str]  # a rank's command, as it is to be run


@dataclass
class Crew:
    workspace: Workspace
    case: Case

    @property
    def nodes(self) -> list[Node]:
        return self.workspace.allocation.others[: self.case.settings.node_count - 1]

    @property
    def place(self) -> dict[str, Any]:
        need, container = gpu_need(self.case), self.workspace.container
        return {"gpus": need and need.count, "container": container and container.name}

    def start(
        self,
        command: str,
        values: Mapping[str, str],
        log: Path,
        on_stdout: Sink | None,
        on_output: Sink | None,
        prepare: Prepare,
        **how: Any,
    ) -> Ranks:
        """Starts it on every node. The others have their own log, and their own `out`."""
        workspace, news, asked = self.workspace, threading.Event(), []
        followers = Followers(on_output)
        with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as on_failure:
            for rank, node in enumerate(self.nodes, 1):
                out = cleanup.enter_context(workspace.new_folder("out"))
                own = {**values, "out": str(out), "node_rank": str(rank), NODE_RANK: str(rank)}
                filled = prepare(fill_command(command, own), rank)
                asked.append(
                    self._on(node, filled, own, _of_rank(log, rank), followers.sink(rank), news)
                )
                on_failure.callback(_end, asked[-1][0])
            first = workspace.start(
                command,
                self.case.settings.env,
                values,
                log,
                on_stdout,
                followers.sink(0),
                prepare=lambda filled: prepare(filled, 0),
                **how,
            )
            on_failure.callback(first.end)
            answers(answer for _, answer in asked)
            on_failure.pop_all()
            others = [remote for remote, _ in asked]
            return Ranks(
                first, workspace.allocation.first, others, news, followers, cleanup.pop_all()
            )

    def open_containers(self, have: set[Node], check: Check, cleanup: contextlib.ExitStack) -> None:
        """Starts the side's container on the nodes that lack it, and runs its setup there."""
        workspace, side = self.workspace, self.workspace.side
        new = {rank: node for rank, node in enumerate(self.nodes, 1) if node not in have}
        if not (new and (container := workspace.container)):
            return
        have.update(new.values())
        about = {"name": container.name, "gpus": self.place["gpus"], "scratch": workspace.scratch}
        about |= {"settings": container.settings.model_dump(), "folders": [side.folder, side.tree]}
        log = workspace.log(self.case, "container")
        cleanup.callback(_close, list(new.values()), container.name)
        asked = (n.ask("open_container", log=_of_rank(log, r), **about) for r, n in new.items())
        try:
            digests = answers(asked, check)
        except Refusal as refusal:
            raise CaseFailed(str(refusal)) from None
        of_the_first = container.digest()
        for (rank, node), digest in zip(new.items(), digests, strict=True):
            if digest != of_the_first:
                raise CaseFailed(
                    f"{node.name} has another {container.settings.image} than the first node. "
                    "Set `pull: always`, or name the image by its digest"
                )
            if setup := container.settings.setup:  # one after the other, since they share the tree
                self._set_up(node, rank, setup, _of_rank(log, rank), check)

    def wait_until_idle(self, check: Check) -> None:
        try:
            answers((n.ask("wait_until_idle", gpus=self.place["gpus"]) for n in self.nodes), check)
        except Refusal as refusal:
            raise NoGpus(str(refusal)) from None

    def _set_up(self, node: Node, rank: int, setup: str, log: Path, check: Check) -> None:
        with self.workspace.placeholders(self.case, node_rank=str(rank)) as values:
            done, command = threading.Event(), fill_command(setup, values)
            remote, started = self._on(node, command, values, log, None, done, has_env=False)
            try:
                answers([started])
                while not done.wait(POLL_SECONDS):
                    check()
            finally:
                _end(remote)
        if remote.exit_status:
            how = ending(remote.exit_status)
            raise CaseFailed(f"its container's setup {how} on {node.name}", remote)

    def _on(
        self,
        node: Node,
        command: str,
        values: Mapping[str, str],
        log: Path,
        on_output: Sink | None,
        news: threading.Event,
        has_env: bool = True,
    ) -> tuple[RemoteCommand, Answer]:
        workspace, usual = self.workspace, users_environment()
        own = self.case.settings.env if has_env else {}
        # The node has its own GPUs, under names that Slurm has given it.
        env = {
            name: text for name, text in workspace.unpinned_env.items() if text != usual.get(name)
        }
        return node.start(
            log,
            on_output,
            news.set,
            command=command,
            folder=workspace.side.folder,
            env=env,
            variables=workspace.variables(own, values),
            **self.place,
        )


def _of_rank(log: Path, rank: int) -> Path:
    return log.with_stem(f"{log.stem}-rank-{rank}")


def _end(command: RemoteCommand) -> None:
    with contextlib.suppress(NodeError):
        [ended] = answers([command.node.ask("end", number=command.number, interrupt_first=False)])
        command.tail = ended["tail"]


def _close(nodes: list[Node], name: str) -> None:
    with contextlib.suppress(NodeError):
        answers(node.ask("close_container", name=name) for node in nodes)
