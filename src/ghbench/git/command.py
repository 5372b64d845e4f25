"""Runs git, unaffected by the repository, language and terminal of whoever called ghbench."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.programs import NOT_STARTED, Reply, call_tool

Config = Iterable[tuple[str, str]]

# Inside a hook or an alias, these would point every command at the caller's repository.
_CALLERS_REPOSITORY = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
_ALWAYS = {
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would fetch each missing object on its own
    "GIT_OPTIONAL_LOCKS": "0",  # `status` would rewrite the index
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


def git(repository: Path, *arguments: str, stdin: bytes = b"", config: Config = ()) -> Reply:
    """Runs git. `config` travels in the environment, where other users cannot read it."""
    # A job in a container often runs as another user than the one who checked out.
    settings = [("safe.directory", str(repository)), ("core.fsmonitor", ""), *config]
    env = _environment(settings) | _as_owner(repository)
    reply = call_tool(["git", "-C", repository, *arguments], env, stdin=stdin)
    if reply.status == NOT_STARTED:
        raise MachineError("git is not on PATH. Install git 2.31 or newer.")
    return reply


def _as_owner(repository: Path) -> dict[str, str]:
    # Before 2.38, git takes no safe.directory from the environment, but trusts sudo's caller.
    with contextlib.suppress(OSError):
        return {"SUDO_UID": str(repository.stat().st_uid)} if os.geteuid() == 0 else {}
    return {}


def _environment(settings: Config) -> dict[str, str]:
    variables = {k: v for k, v in os.environ.items() if k not in _CALLERS_REPOSITORY} | _ALWAYS
    for index, (key, value) in enumerate(settings, int(variables.get("GIT_CONFIG_COUNT") or 0)):
        variables[f"GIT_CONFIG_KEY_{index}"] = key
        variables[f"GIT_CONFIG_VALUE_{index}"] = value
        variables["GIT_CONFIG_COUNT"] = str(index + 1)
    return variables
