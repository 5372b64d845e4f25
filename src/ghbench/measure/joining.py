"""Starts an agent on each other node of the allocation, and records what the nodes are."""

import contextlib
import os
import re
from collections.abc import Iterator

from ghbench import console
from ghbench.errors import abridge
from ghbench.machine.stopping import Stop
from ghbench.measure.runners.nodes.allocation import Allocation
from ghbench.measure.runners.nodes.node import Node, answers
from ghbench.measure.runners.slurm import allocated_nodes
from ghbench.measure.shard_file import ShardFile
from ghbench.model.evidence import Environment
from ghbench.programs import call_users
from ghbench.suite.plan import Plan
from ghbench.suite.sharing import gpu_need


@contextlib.contextmanager
def allocation(plan: Plan, shard: ShardFile, stop: Stop) -> Iterator[Allocation]:
    if plan.node_count == 1:
        yield Allocation()
        return
    first, *names = allocated_nodes(plan.node_count)
    shown = call_users(["scontrol", "--oneliner", "show", "node", first]).text
    address = re.search(r"\bNodeAddr=(\S+)", shown)
    found = Allocation(first, address[1] if address else os.uname().nodename)
    try:
        found.others += map(Node, names)
        with shard.meter("waiting"):
            _join(found, plan, shard, stop)
        yield found
    finally:
        for node in found.others:
            node.tell_to_leave()
        for node in found.others:
            node.see_off()


def _join(found: Allocation, plan: Plan, shard: ShardFile, stop: Stop) -> None:
    """Has each node lease as many GPUs as any case will need there."""
    asked, usual = [], {"leasing": plan.leasing.model_dump(), "pin_by": plan.pin_by}
    for rank, node in enumerate(found.others, 1):
        cases = (case for case in plan.cases if case.settings.node_count > rank)
        needs = list(filter(None, map(gpu_need, cases)))
        counts = [need.count for need in needs if need.count != "all"]
        gpus = "all" if len(counts) < len(needs) else max(counts, default=0)
        memory = max((need.memory or 0 for need in needs), default=0) or None
        asked.append(node.ask("join", name=node.name, gpus=gpus, memory=memory, **usual))
    described = map(Environment.model_validate, answers(asked, stop.check))
    own = shard.shard.environment.model_copy(update={"definitions": {}}, deep=True)
    names = [found.first, *(node.name for node in found.others)]
    shard.shard.nodes = nodes = dict(zip(names, [own, *described], strict=True))
    console.say(f"The nodes are {abridge(nodes, 20)}")
    for name in (name for name, each in nodes.items() if each.gpu != own.gpu):
        for case in (case for case in plan.cases if case.settings.node_count > names.index(name)):
            warning = f"{name} has {nodes[name].gpu or 'no GPU'}, unlike {found.first}"
            shard.records.warn(case, f"{warning}, whose testbed the results are filed under")
