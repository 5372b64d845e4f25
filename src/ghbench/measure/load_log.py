"""Finds out which files a command executes, loads and imports."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from ghbench.measure.steps import with_python_path

_IMPORT_LOG = Path(__file__).parents[1] / "helper" / "import_log.py"
# Where it cannot open its log, as on another node or in a sandbox, the loader writes to stdout.
_GOES_ELSEWHERE = re.compile(
    r"\b(srun|mpirun|mpiexec|horovodrun|deepspeed|apptainer|singularity|enroot|bwrap|chroot)\b"
)
_PROGRAM = re.compile(r"[^.]*|.*\.(sh|py|so|jar|m?js|pl|rb|jl|lua)")


class LoadLog:
    """The folder that one command's processes report to."""

    def __init__(self, folder: Path, work: Path):
        self._folder, self._work = folder, work
        self._words: set[str] = set()
        folder.mkdir()
        folder.chmod(0o777)  # the command may change its user
        shutil.copyfile(_IMPORT_LOG, folder / "sitecustomize.py")
        for name in ("imports", "path"):
            (folder / name).touch()
            (folder / name).chmod(0o666)

    def watching(self, command: str, env: Mapping[str, str]) -> str:
        """The command, with the loader's and Python's logs switched on."""
        for text in (command, *(v for name, v in env.items() if name.startswith("LD_"))):
            expanded = Template(text).safe_substitute(env)
            self._words.update(map(os.path.expanduser, re.findall(r"[\w./~+-]+", expanded)))
        folder = shlex.quote(str(self._folder))
        # Every other kind of message is also written at exit, to a descriptor that may be reused.
        loader = f"export LD_DEBUG=scopes LD_DEBUG_OUTPUT={folder}/loader; "
        loader *= not (_GOES_ELSEWHERE.search(command) or "LD_DEBUG" in env)
        return (
            f'printf %s "$PATH" > {folder}/path; {loader}{with_python_path(command, self._folder)}'
        )

    def candidates(self) -> Iterator[list[str]]:
        """For each file, the paths that it may have. The first that exists is the one."""
        loaded = set(self._read("imports").splitlines())
        for log in self._folder.glob("loader.*"):
            loaded.update(re.findall(r"\tobject=(.+) \[\d+\]", self._read(log.name)))
        # The loader knows a program only as it was called, and no script or static program.
        named = {word for word in self._words if _PROGRAM.fullmatch(Path(word).name)}
        places = (self._work / word for word in ("", *sorted(self._words)))
        folders = list(filter(os.path.isdir, places))  # Path.is_dir refuses a long word
        path = [self._work / each for each in self._read("path").split(":")]
        for name in loaded | named:
            own = folders if "/" in name else [*path, *folders]
            yield list(dict.fromkeys(os.path.normpath(place / name) for place in own))

    def _read(self, name: str) -> str:
        return os.fsdecode((self._folder / name).read_bytes())
