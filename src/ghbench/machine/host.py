"""This machine's testbed and environment."""

import os
import re
from pathlib import Path

from ghbench.machine.gpus.inventory import Inventory
from ghbench.model.result import testbed_name
from ghbench.model.run import Environment


def detect_testbed(inventory: Inventory) -> str:
    models = sorted({testbed_name(gpu.name, "nvidia") for gpu in inventory.gpus})
    return "+".join(models) or f"cpu-{os.uname().machine}"


def describe_environment(inventory: Inventory) -> Environment:
    return Environment(
        cpu=_cpu_model(),
        gpu=", ".join(sorted({gpu.name for gpu in inventory.gpus})) or None,
        driver=inventory.driver,
        toolkit=inventory.toolkit,
    )


def _cpu_model() -> str | None:
    try:
        with Path("/proc/cpuinfo").open() as file:
            first_core = file.read(4096)
    except OSError:
        return None
    model = re.search(r"^model name\s*: (.+)", first_core, re.MULTILINE)
    return model[1] if model else None
