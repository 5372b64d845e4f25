"""This machine's testbed and environment."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ghbench.machine.gpus.vendor import Inventory
from ghbench.masking import Mask
from ghbench.model.evidence import Environment
from ghbench.model.result import testbed_name

# Whole names, never prefixes: any other variable may hold a secret.
RECORDED_VARIABLES = """
    CUBLAS_WORKSPACE_CONFIG CUDA_DEVICE_MAX_CONNECTIONS CUDA_LAUNCH_BLOCKING CUDA_MODULE_LOADING
    HSA_OVERRIDE_GFX_VERSION HSA_XNACK MKL_NUM_THREADS NCCL_ALGO NCCL_IB_DISABLE NCCL_NVLS_ENABLE
    NCCL_P2P_DISABLE NCCL_PROTO NVIDIA_TF32_OVERRIDE OMP_NUM_THREADS OPENBLAS_NUM_THREADS
    PYTORCH_ALLOC_CONF PYTORCH_CUDA_ALLOC_CONF PYTORCH_TUNABLEOP_ENABLED VLLM_ATTENTION_BACKEND
""".split()  # noqa: SIM905

# For the benchmark's own Python, whatever its version. importlib.metadata would take 0.1 s.
PACKAGES_PROBE = """
import os, sys
print("python-%d.%d.%d.dist-info" % sys.version_info[:3])
for folder in filter(os.path.isdir, sys.path):
    print("\\n".join(name for name in os.listdir(folder) if name.endswith("-info")))
"""


def detect_testbed(inventory: Inventory) -> str:
    vendor = inventory.vendor.name if inventory.vendor else ""
    models = (testbed_name(model, vendor) for model in inventory.models)
    return "+".join(models) or f"cpu-{os.uname().machine}"


def describe_environment(inventory: Inventory, more_variables: Iterable[str]) -> Environment:
    names = sorted({*RECORDED_VARIABLES, *more_variables} & os.environ.keys())
    return Environment(
        cpu=_cpu_model(),
        gpu=", ".join(inventory.models) or None,
        driver=inventory.vendor and inventory.vendor.driver,
        toolkit=inventory.vendor and inventory.vendor.toolkit,
        variables={name: Mask().text(os.environ[name]) for name in names},
    )


def packages_in(probed: str) -> dict[str, str]:
    """The version of each package. Of two with one name, the first on the path is imported."""
    found = re.findall(r"^([\w.]+)-([\w.!+]+?)(?:-py[\d.]+)?\.(?:dist|egg)-info$", probed, re.M)
    return dict(sorted({name.lower().replace("_", "-"): v for name, v in reversed(found)}.items()))


def _cpu_model() -> str | None:
    try:
        with Path("/proc/cpuinfo").open() as file:
            first_core = file.read(4096)
    except OSError:
        return None
    model = re.search(r"^model name\s*: (.+)", first_core, re.MULTILINE)
    return model[1] if model else None
