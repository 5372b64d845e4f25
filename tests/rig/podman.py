"""A real Podman with storage of its own, and one image that needs no registry."""

import json
import os
import shutil
import subprocess
from pathlib import Path

IMAGE = "localhost/busybox:1"
# crun fails on hybrid cgroups, and a container has neither systemd nor overlay mounts.
_SETTINGS = """\
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "{0}/tmp"
"""
_STORAGE = '[storage]\ndriver = "vfs"\ngraphroot = "{0}/root"\nrunroot = "{0}/run"\n'


class Podman:
    def __init__(self, folder: Path, as_user: tuple[str, ...] = ()):
        """`as_user` is a command that runs its arguments as another user."""
        self._as_user = as_user
        self.env = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        }
        (folder / "containers.conf").write_text(_SETTINGS.format(folder))
        (folder / "storage.conf").write_text(_STORAGE.format(folder))
        (programs := folder / "image/bin").mkdir(parents=True)
        shutil.copy(shutil.which("busybox"), programs)
        for name in {*subprocess.check_output(["busybox", "--list"], text=True).split()} - {
            "busybox"
        }:
            (programs / name).symlink_to("busybox")
        self(
            "import",
            "--quiet",
            shutil.make_archive(folder / "image", "tar", folder / "image"),
            IMAGE,
        )

    def __call__(self, *arguments: str) -> str:
        command = [*self._as_user, "podman", *arguments]
        return subprocess.check_output(command, env=os.environ | self.env, text=True, cwd="/")

    @property
    def containers(self) -> list[dict]:
        return json.loads(self("ps", "--all", "--format=json"))
