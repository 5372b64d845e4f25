"""What a number carries with it: the machine, and the state of its GPUs."""

from pydantic import Field

from ghbench.model.base import Model


class Image(Model):
    digest: str | None = None
    packages: dict[str, str] = Field(default_factory=dict)


class Environment(Model):
    """The machine beyond its testbed. Recorded and compared, never part of identity."""

    cpu: str | None = None
    gpu: str | None = None
    driver: str | None = None
    toolkit: str | None = Field(None, description="The CUDA or ROCm version.")
    packages: dict[str, str] = Field(
        default_factory=dict, description="The benchmarks' Python and its packages."
    )
    images: dict[str, Image] = Field(
        default_factory=dict, description="By the suite's name for it."
    )
    variables: dict[str, str] = Field(default_factory=dict, description="Those of an allow-list.")
    definitions: dict[str, str] = Field(
        default_factory=dict, description="For each case, a digest of how the suite runs it."
    )


class NodeEvidence(Model):
    """The state of one node's leased GPUs during one launch."""

    gpus: list[str]
    samples: int
    min_clock_mhz: float | None = None
    max_clock_mhz: float | None = None
    max_temperature_c: float | None = None
    max_power_w: float | None = None
    throttles: list[str] = Field(default_factory=list)
    unattributed_pids: list[int] = Field(
        default_factory=list, description="On the GPUs only during the launch, so probably its own."
    )
    unknown: list[str] = Field(default_factory=list, description="What the GPUs do not report.")
    disturbance: str = ""


class GpuEvidence(NodeEvidence):
    """The state of the leased GPUs during one launch. A disturbance may be on any node."""

    nodes: dict[str, NodeEvidence] = Field(
        default_factory=dict, description="That of each node but the first, by its name."
    )
