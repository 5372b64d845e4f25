"""One named container, through Docker or Podman. Its image needs only a POSIX shell and tools."""

import contextlib
import json
import os
import re
import secrets
import shlex
import shutil
import signal
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ghbench import console
from ghbench.errors import MachineError
from ghbench.machine.descendants import MARKER, daemons_let_go
from ghbench.machine.guardian import guarded
from ghbench.machine.locks import note_on, try_lock
from ghbench.machine.process import Output, Process
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.engine import Engine, defaults_under, find_engine, limit_options
from ghbench.measure.runners.process import Found
from ghbench.measure.runners.stopwatch import TIMED, Stopwatch
from ghbench.suite.schema import ContainerSettings

# As PID 1, the shell also reaps what commands leave behind.
_IDLE = "while :; do sleep 3600 & wait; done"
_STAT = "xargs -0 stat -L -c '%Z %z|%Y %h %f|%n' < \"$0\"; :"
_STATUS = re.compile(r"^(\d+) [^.|]*(\.\d+)?[^|]*\|(-?\d+) (\d+) (\w+)\|(.*)", re.MULTILINE)
_END_COMMAND = (Path(__file__).parent / "end_command.sh").read_text()


class Container:
    """A container for commands. Its lock file outlives a killed job, so the next can remove it."""

    def __init__(self, settings: ContainerSettings, scratch: Path, env: Mapping[str, str]):
        self.settings, self.engine = settings, find_engine(settings.engine)
        self.name = f"ghbench-{secrets.token_hex(8)}"
        self._scratch, self._env = scratch, env
        self._stamp = scratch / self.name
        self._shell = ["sh", "-e"]

    @contextlib.contextmanager
    def running(
        self,
        folders: Sequence[Path],
        gpu_options: Sequence[str],
        locks: Path,
        log: Path,
        check: Callable[[], object],
    ) -> Iterator[None]:
        """Runs it with `folders` at their own paths. Relative mounts start from the first."""
        own = list(dict.fromkeys([*folders, self._scratch]))
        mounts = [_absolute(mount, folders[0]) for mount in self.settings.mounts]
        taken = {mount.split(":")[1] for mount in mounts}
        volumes = [*(f"{path}:{path}" for path in own if str(path) not in taken), *mounts]
        writable = [m.split(":")[1] for m in mounts if not re.search(r"[:,]ro(,|$)", m)]
        self._stamp.touch()
        hand_back = "\n".join([self._hand_back(own), self._hand_back(writable, only_new=True)])
        if not (lock := try_lock(locks / f"{self.engine.program}-{self.name}", mode=0o644)):
            raise MachineError(f"another job is using the name {self.name}. Run this again")
        lock.note(hand_back)
        try:
            # Podman's monitors are daemons, and the container or a command ends with its own.
            with daemons_let_go(), guarded(("containers", str(locks))):
                self._start(volumes, gpu_options, folders[0], log, check)
                yield
        finally:
            if _remove(self.engine, self.name, hand_back):
                lock.path.unlink(missing_ok=True)
            lock.release()

    def _start(
        self,
        volumes: Sequence[str],
        gpu_options: Sequence[str],
        folder: Path,
        log: Path,
        check: Callable[[], object],
    ) -> None:
        console.say(f"Starting the container {self.name} from {self.settings.image}")
        for limits in limit_options():
            arguments = [
                *(self.engine.program, "run", "--detach", "--rm", "--name", self.name),
                *("--label", "ghbench", "--pull", self.settings.pull),
                *(*defaults_under(self.settings.options), *limits, *gpu_options),
                *(word for volume in volumes for word in ("--volume", volume)),
                *(word for name in self.settings.pass_env for word in ("--env", name)),
                *self.settings.options,
                *("--entrypoint", "sh", self.settings.image, "-c", _IDLE),
            ]
            output = Output(log, is_shown=False)
            with Process(arguments, folder, self._env, output) as client:
                client.wait(None, check)
            if not (client.exit_status and "rlimit" in client.tail.lower()):
                break
            self.engine.remove(self.name)
        if client.exit_status:
            raise CaseFailed(
                f"its container did not start: {self.engine.program} {client.how_it_ended}", client
            )
        if self.engine.ask("exec", self.name, "sh", "-c", "command -v bash"):
            self._shell = ["bash", "-e", "-o", "pipefail"]

    def python_output(self, code: str, folder: Path) -> str:
        return self.engine.ask("exec", self.name, "python3", "-c", code) or ""

    def hidden_pids(self) -> set[int]:
        column = ["hpid"] if self.engine.kind == "podman" else ["-o", "pid"]
        listing = self.engine.ask("top", self.name, *column) or ""
        return {int(word) for word in listing.split() if word.isdecimal()}

    def look_at(self, paths: Collection[str]) -> dict[str, Found]:
        if not paths:
            return {}
        (listing := self._scratch / "paths").write_bytes(b"\0".join(map(os.fsencode, paths)))
        lines = self.engine.ask("exec", "--user", "0", self.name, "sh", "-c", _STAT, str(listing))
        return {
            path: Found(path, float(seconds + fraction), int(modified), int(links), int(mode, 16))
            for seconds, fraction, modified, links, mode, path in _STATUS.findall(lines or "")
        }

    def digest(self) -> str | None:
        """The image's digest, or its id for one that was built here and so has none."""
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            image = json.loads(self.engine.ask("image", "inspect", self.settings.image) or "")[0]
            return str((image.get("RepoDigests") or [image["Id"]])[0]).rpartition("@")[2]
        return None

    def start(
        self, command: str, folder: Path, variables: Mapping[str, str], output: Output
    ) -> Process:
        """Starts a command that is ended from inside, as ending the client leaves it running."""
        marker = secrets.token_hex(8)
        pipe = self._scratch / marker
        stopwatch = Stopwatch(pipe)

        def end_inside(signals: Sequence[signal.Signals]) -> None:
            script = f"{_END_COMMAND}\n{self._hand_back([self._scratch])}"
            names = " ".join(each.name.removeprefix("SIG") for each in signals)
            arguments = ("sh", f"{MARKER}={marker}", f"{pipe}.pid", names)
            self.engine.ask("exec", "--user", "0", self.name, "sh", "-c", script, *arguments)
            process.seconds = stopwatch.stop() or process.seconds

        settings = (f"{name}={value}" for name, value in {**variables, MARKER: marker}.items())
        arguments = [
            *(self.engine.program, "exec", "--workdir", str(folder)),
            *(word for setting in settings for word in ("--env", setting)),
            *(self.name, "sh", "-c", TIMED, str(pipe), *self._shell, "-c", command),
        ]
        process = Process(arguments, folder, self._env, output, end_inside)
        return process

    def _hand_back(self, folders: Sequence[str | Path], *, only_new: bool = False) -> str:
        """A script that gives files to the stamp's owner: the runner's user, rootless or not."""
        if not folders:
            return ""
        stamp, paths = shlex.quote(str(self._stamp)), shlex.join(map(str, folders))
        theirs = f"-user 0 -newer {stamp}" if only_new else '! -user "${owner%:*}"'
        return (
            f"owner=$(stat -c %u:%g {stamp}) && "
            f'find {paths} -xdev {theirs} -exec chown -h "$owner" {{}} +'
        )


def open_to_containers(folder: Path) -> None:
    """Lets anyone write who knows its random name, since on NFS a container's root is nobody."""
    folder.chmod(0o733)


def remove_leftovers(locks: Path) -> None:
    """Removes the containers whose jobs are dead, since they may still hold a GPU."""
    for path in locks.glob("*-ghbench-*"):
        if not (found := re.fullmatch(r"(docker|podman)-(ghbench-[0-9a-f]{16})", path.name)):
            continue
        if shutil.which(found[1]) and (lock := try_lock(path)):
            console.say(f"Removing the container {found[2]}, which a killed job left behind")
            with contextlib.suppress(OSError):  # it may be another user's file
                if _remove(Engine(found[1]), found[2], note_on(path)):
                    path.unlink()
            lock.release()


def _remove(engine: Engine, name: str, hand_back: str) -> bool:
    engine.ask("exec", "--user", "0", name, "sh", "-c", hand_back)
    return engine.remove(name)


def _absolute(mount: str, folder: Path) -> str:
    """The mount with an absolute source. A source with no slash is a named volume, and stays."""
    source, _, rest = mount.partition(":")
    if "/" in source or source.startswith((".", "~")):
        source = str((folder / Path(source).expanduser()).resolve())
        if not Path(source).exists():  # the engine would make it, as root
            raise CaseFailed(f"its container mounts {source}, which does not exist")
    return f"{source}:{rest or source}"
