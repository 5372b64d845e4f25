"""The report of `ghbench env`: what was found, what will make numbers noisy, and the fix."""

from ghbench.errors import counted
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.gpus.vendor import Gpu, Inventory, Reading
from ghbench.machine.host import detect_testbed
from ghbench.machine.noise import Noise, gpu_noise, host_noise
from ghbench.model.units import format_value
from ghbench.report.blocks import Block, Heading, Paragraph, Table

_NUMERIC = ["memory", "free", "use", "clock", "temperature", "power"]


def diagnosis(inventory: Inventory, tolerance: Tolerance) -> list[Block]:
    testbed, vendor = f"Testbed {detect_testbed(inventory)}", inventory.vendor
    noise = list(host_noise())
    if not (vendor and inventory.gpus):
        heading = "The GPU driver is broken" if inventory.is_broken else "No GPU"
        return [Heading(heading, 2), Paragraph(f"{testbed} · {inventory.absence}"), *_table(noise)]
    states = list(zip(inventory.gpus, vendor.read(inventory.gpus), strict=True))
    noise += [each for state in states for each in gpu_noise(vendor, *state, tolerance)]
    toolkit = f"{vendor.toolkit_name} {vendor.toolkit or 'unknown'}"
    return [
        Heading(counted(len(states), "GPU"), 2),
        Paragraph(f"{testbed} · driver {vendor.driver or 'unknown'} · {toolkit}"),
        Table(["index", "model", *_NUMERIC], [_row(*state) for state in states], _NUMERIC),
        *_table(noise),
    ]


def _row(gpu: Gpu, reading: Reading) -> list[str]:
    quantities = [
        *((gpu.memory, "B"), (reading.memory_free, "B"), (reading.utilization, "%")),
        *((reading.clock, "MHz"), (reading.temperature, "°C"), (reading.power, "W")),
    ]
    cells = (
        "unknown" if value is None else format_value(value, unit) for value, unit in quantities
    )
    return [str(gpu.index), gpu.name, *cells]


def _table(noise: list[Noise]) -> list[Block]:
    if not noise:
        return [Paragraph("Nothing was found that would make numbers noisy.")]
    return [Heading("What will make numbers noisy"), Table(["where", "problem", "fix"], noise)]
