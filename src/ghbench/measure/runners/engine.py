"""Docker's and Podman's clients, and the options on which the two differ."""

import functools
import os
import resource
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ghbench.measure.outcomes import CaseFailed
from ghbench.programs import call_tool

_CLIENT_SECONDS = 60
_POLL_SECONDS = 0.1
_STACK = 64 * 2**20  # what NVIDIA's images ask for, with unlimited locked memory
_PROCESSES = 32_768  # Podman lowers its own limit to the kernel's highest PID


@dataclass(frozen=True)
class Engine:
    program: str

    @functools.cached_property
    def kind(self) -> str:
        """Which engine it really is, since `docker` may be Podman's shim."""
        is_podman = self.program == "podman" or "podman" in (self.ask("--version") or "").lower()
        return "podman" if is_podman else "docker"

    def ask(self, *arguments: str) -> str | None:
        """Runs the client, and returns its output, or None if it fails."""
        reply = call_tool([self.program, *arguments], timeout=_CLIENT_SECONDS)
        return reply.text if reply.ok else None

    def remove(self, name: str) -> bool:
        # Podman would wait 10 s for PID 1, and before version 4 it has no `--time`.
        self.ask("kill", name)
        reply = call_tool([self.program, "rm", "--force", name], timeout=_CLIENT_SECONDS)
        # After the kill, Docker is removing a container with `--rm` itself, and does not wait.
        deadline = time.monotonic() + _CLIENT_SECONDS * ("already in progress" in reply.complaint)
        while not reply.ok and self._exists(name):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def _exists(self, name: str) -> bool:
        return self.ask("ps", "--all", "--quiet", f"--filter=name={name}") != ""


def find_engine(wanted: str | None) -> Engine:
    for program in [wanted] if wanted else ["docker", "podman"]:
        if shutil.which(program):
            return Engine(program)
    raise CaseFailed(f"its container needs {wanted or 'docker or podman'}, which is not on PATH")


def defaults_under(options: Sequence[str]) -> list[str]:
    """Our default options, without those that clash with the user's. Of the rest, the last wins."""

    def has(*starts: str) -> bool:
        return any(option.startswith(starts) for option in options)

    # A rootless engine shares the host's IPC by mounting this folder, which some hosts lack.
    may_share = os.geteuid() == 0 or Path("/dev/mqueue").exists() or sys.platform != "linux"
    shared_memory = ("--ipc", "host") if may_share else ("--shm-size", "16g")
    return [
        *("--user", "0:0"),
        *(() if has("--ipc", "--shm-size") else shared_memory),
        *(() if has("--net") else ("--network", "host")),
    ]


def limit_options() -> list[list[str]]:
    """Sets of ulimits to try in turn: a rootless or confined engine cannot raise a hard limit."""
    ours = {
        name: resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1]
        for name in ("memlock", "stack", "nofile", "nproc")
    }
    for name, most in {"stack": _STACK, "nproc": _PROCESSES}.items():
        ours[name] = most if ours[name] == resource.RLIM_INFINITY else min(ours[name], most)
    choices = [{"memlock": -1, "stack": _STACK}, ours, {}]
    return [[w for n, v in each.items() for w in ("--ulimit", f"{n}={v}")] for each in choices]
