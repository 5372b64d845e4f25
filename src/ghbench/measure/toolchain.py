"""What a build depends on beside its sources: the tools, their settings and the device."""

import re

from ghbench.machine.host import PACKAGES_PROBE, packages_in
from ghbench.machine.leases import GpuPool
from ghbench.measure.workspace import Workspace
from ghbench.model.base import digest
from ghbench.suite.cases import Case

BUILD_VARIABLES = """
    CC CFLAGS CMAKE_ARGS CMAKE_BUILD_TYPE CMAKE_PREFIX_PATH CPATH CPPFLAGS CUDA_HOME CUDAARCHS
    CUDACXX CUDAFLAGS CXX CXXFLAGS LDFLAGS NVCC_APPEND_FLAGS NVCCFLAGS PYTORCH_ROCM_ARCH ROCM_PATH
    RUSTFLAGS TORCH_CUDA_ARCH_LIST
""".split()  # noqa: SIM905
_TOOLS = "cc c++ gcc g++ clang clang++ nvcc hipcc ld cmake ninja make cargo rustc python3"
# A tool is also asked, since its file may only be a proxy for the real one, as rustup's are.
_PROBE = """
for tool in {tools} ${{CC-}} ${{CXX-}} ${{CUDACXX-}} "${{CUDA_HOME-}}/bin/nvcc" {named}; do
  if path=$(command -v -- "$tool"); then stat -L -c '%n %s %Y' "$path" || :; fi
done
for tool in {tools}; do if command -v "$tool"; then "$tool" --version </dev/null || :; fi; done
env | grep -E '^({variables})=' | sort || :"""


def toolchain_digest(workspace: Workspace, case: Case, pool: GpuPool) -> str:
    setups = " ".join(workspace.side.own(c).settings.setup or "" for c in workspace.plan.cases)
    named = sorted(set(re.findall(r"(?<![^\s=])[A-Za-z/][\w./+-]*", setups)))
    named = [word for word in named if "/" not in word or "/bin/" in word]
    probe = _PROBE.format(tools=_TOOLS, named=" ".join(named), variables="|".join(BUILD_VARIABLES))
    return digest(
        [
            workspace.output_of("toolchain", probe, case, pool.stop.check).hex(),
            packages_in(workspace.python_output(PACKAGES_PROBE)),
            workspace.container and workspace.container.digest(),
            pool.inventory.models,
        ]
    )
