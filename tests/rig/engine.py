"""A stand-in for the docker and podman clients: it records each call, and runs `exec` here."""

import json
import os
import subprocess
import sys
from pathlib import Path

DIGEST = "sha256:" + "ab" * 32


class Engine:
    def __init__(self, folder: Path, name: str = "docker"):
        self._folder = folder
        (folder / "containers").mkdir(parents=True)
        client = folder / name
        client.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{__file__}" "{folder}" "$@"\n')
        client.chmod(0o755)
        self.path = f"{folder}:{os.environ['PATH']}"

    def refuse_to_remove(self, why: str) -> None:
        (self._folder / "refusal").write_text(f"Error response from daemon: {why}")

    def calls(self, command: str) -> list[list[str]]:
        calls = map(json.loads, (self._folder / "calls").read_text().splitlines())
        return [call for call in calls if call[0] == command]

    @property
    def containers(self) -> list[str]:
        return [path.name for path in (self._folder / "containers").iterdir()]


def execute(containers: Path, arguments: list[str]) -> int:
    """As with a real engine, the command sees none of the client's variables or signals."""
    env, folder = {"PATH": "/usr/bin:/bin"}, "/"
    while arguments[0].startswith("--"):
        option, value, *arguments = arguments
        env |= [value.split("=", 1)] if option == "--env" else []
        folder = value if option == "--workdir" else folder
    name, *command = arguments
    if not (containers / name).exists():
        return 1
    return subprocess.run(command, cwd=folder, env=env, start_new_session=True).returncode


def list_containers(folder: Path) -> None:
    """A removal that is in progress ends after one listing."""
    refusal = folder / "refusal"
    for container in (folder / "containers").iterdir():
        print(container.name)
        if refusal.exists() and "in progress" in refusal.read_text():
            container.unlink()


def main(folder: Path, command: str, *arguments: str) -> int:
    with (folder / "calls").open("a") as calls:
        calls.write(json.dumps([command, *arguments]) + "\n")
    containers = folder / "containers"
    if command == "exec":
        return execute(containers, list(arguments))
    if command == "run":
        (containers / arguments[arguments.index("--name") + 1]).touch()
    if command == "top":
        print("PID", *(path.name for path in folder.glob("pids/*")), sep="\n")
    if command == "rm" and (refusal := folder / "refusal").exists():
        print(refusal.read_text(), file=sys.stderr)
        return 1
    if command == "rm":
        (containers / arguments[-1]).unlink(missing_ok=True)
    if command == "ps":
        list_containers(folder)
    if command == "image":
        print(json.dumps([{"Id": "sha256:00", "RepoDigests": [f"image@{DIGEST}"]}]))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
