"""The ways to run a program that is not measured: as a tool of ours, or as the user's."""

import fcntl
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from ghbench.masking import Mask

INPUT_PREFIX = "GHBENCH_INPUT_"
RECIPE_VARIABLE = "GHBENCH_PYTHON_RECIPE"
NOT_STARTED = 127

# act also sets INPUT_TOKEN, as the runner does only for other kinds of action.
_HIDDEN = {
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GHBENCH_HISTORY_TOKEN",
    "INPUT_TOKEN",
}
_HIDDEN |= {f"GITHUB_{name}" for name in ("OUTPUT", "ENV", "PATH", "STEP_SUMMARY", "STATE")}
_HIDDEN |= {RECIPE_VARIABLE}


class Reply(NamedTuple):
    status: int
    output: bytes
    complaint: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace").strip()


def users_environment() -> dict[str, str]:
    """The job's environment without its tokens and the files that steer a workflow."""
    # RUNNER_TRACKING_ID stays: by it the runner ends whatever a killed job leaves behind.
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _HIDDEN and not name.startswith((INPUT_PREFIX, "ACTIONS_"))
    }


def call_users(
    arguments: Sequence[str | Path],
    variables: Mapping[str, str] = {},
    folder: Path | None = None,
    timeout: float | None = None,
    stdin: bytes = b"",
) -> Reply:
    """Runs something that is, or that runs, the user's code. It never gets a token."""
    return call_tool(arguments, users_environment() | dict(variables), folder, timeout, stdin)


def start_daemon(
    script: str, arguments: Sequence[str], env: Mapping[str, str], holding: Sequence[int] = ()
) -> IO[bytes]:
    """Leaves a shell script running that is no child of ours. Returns its stdin."""
    copies = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, 4) for each in holding]  # 3 is the script's
    starter = subprocess.Popen(
        ["/bin/sh", "-c", f"exec 3<&0; {{ {script}; }} <&3 &", "sh", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=env,
        cwd="/",
        start_new_session=True,
        pass_fds=copies,
    )
    starter.wait()
    for each in copies:
        os.close(each)
    assert starter.stdin
    return starter.stdin


def start_talking(arguments: Sequence[str], env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    """Starts a tool to write to and read from. A terminal's Ctrl-C does not reach it."""
    return subprocess.Popen(
        arguments,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env,
        start_new_session=True,
    )


def call_tool(
    arguments: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    folder: Path | None = None,
    timeout: float | None = None,
    stdin: bytes = b"",
) -> Reply:
    """Runs a tool such as git. One that is absent or hangs has the status NOT_STARTED."""
    try:
        done = subprocess.run(
            arguments, input=stdin, capture_output=True, env=env, cwd=folder, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Reply(NOT_STARTED, b"", getattr(error, "strerror", None) or str(error))
    complaint = done.stderr and Mask()(done.stderr)
    return Reply(done.returncode, done.stdout, complaint.decode(errors="replace").strip())
