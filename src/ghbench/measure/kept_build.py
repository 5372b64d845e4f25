"""The folders that `keep` names: put back before a side builds, and stored when it is done.

They are out of the tree between jobs, so whatever a killed job leaves there is never used.
"""

import contextlib
import hashlib
import re
import shutil
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import Field

from ghbench import console
from ghbench.files import write_atomically
from ghbench.machine.mirror import files_in, remove
from ghbench.measure.named_files import named_paths
from ghbench.model.base import Model, digest
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_known
from ghbench.suite.plan import Keeping, Side
from ghbench.suite.sharing import setup_key

# Make does not notice new flags, nor CMake a new default, and none removes a dropped target.
_DEFINES_THE_BUILD = re.compile(
    r"(^|/)((GNU)?[Mm]akefile[^/]*|CMake(Lists\.txt|Presets\.json)|Cargo\.toml|meson[._][^/]*"
    r"|setup\.(py|cfg)|pyproject\.toml|configure(\.ac)?|[^/]*\.(mk|cmake))$"
)
_INCLUDED = re.compile(r"\.(h[hpx+]*|cuh|[it](pp|cc|xx)|in[cl]|def)$", re.IGNORECASE)
_LISTS_INCLUDES = (".d", ".ninja_deps")
_LARGE_FILE = 2**20
_OTHER_TOOLS = "its toolchain, image or packages have changed"


class _Origin(Model):
    """What a build was made from."""

    setups: str
    definitions: str
    headers: str
    sources: list[str]
    tools: dict[str, str] = Field(default_factory=dict)  # by container


class KeptBuild:
    def __init__(self, side: Side, keeping: Keeping, cases: Sequence[Case]):
        self._tree, self._keeping, self._name = side.tree, keeping, side.name
        builds = builds_of([side.own(case) for case in cases])
        paths = (Path(each.path) for each in files_in(side.tree) if "/.git/" not in each.path)
        sources = sorted(str(path.relative_to(side.tree)) for path in paths)
        named = set(named_paths((command for command, _ in builds), side))
        defining = (n for n in sources if _DEFINES_THE_BUILD.search(n) or side.tree / n in named)
        # A build tool goes by the time of what a link leads to, which may be old.
        links = [[n, str(path.readlink())] for n in sources if (path := side.tree / n).is_symlink()]
        self._origin = _Origin(
            setups=digest(builds),
            definitions=digest([self._content(defining), links]),
            headers=self._content(name for name in sources if _INCLUDED.search(name)),
            sources=sources,
        )
        self._record = keeping.store / "origin.json"
        self._is_in_place, self._is_whole = False, True
        self._built_at = time.time()
        self._written: dict[Path, tuple[Hashable, object]] = {}  # by which setup, and as what

    def __enter__(self) -> "KeptBuild":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self.note_cut()
        if self._is_in_place and self._is_whole and self._keeping.may_store:
            try:
                self._store()
            except OSError as failure:  # the verdict stands without it
                console.say(f"The build of {self._name} was not kept: {failure}")

    def put_back(self, container: str, tools: str) -> bool:
        """Readies the folders for these tools. Returns False if it had to empty them."""
        is_first, self._is_in_place = not self._is_in_place, True
        if is_first:
            self._restore(container, tools)
        known, self._origin.tools[container] = self._origin.tools.get(container, tools), tools
        if known != tools:
            self._say_anew(_OTHER_TOOLS)
            for file in self._built_files():
                file.unlink()
        self._built_at = time.time()
        return known == tools

    @contextlib.contextmanager
    def building(self, setup: Hashable) -> Iterator[None]:
        was_whole, self._is_whole = self._is_whole, False
        before = {file: file.lstat().st_ctime_ns for file in self._built_files()}
        yield
        self._is_whole, self._built_at = was_whole, time.time()
        new = (f for f in self._built_files() if before.get(f) != f.lstat().st_ctime_ns)
        for file, state in ((file, _state(file)) for file in new):
            writer, earlier = self._written.get(file, (setup, state))
            self._written[file] = setup, state
            if writer != setup and earlier != state and self._is_whole:
                # The next job's first setup would start from the last one's options.
                self._is_whole = False
                console.say(f"The build is not kept, since two setups write {file.name}")

    def note_cut(self) -> None:
        """A command has ended badly. If it was building, a tool would take half a file for done."""
        self._is_whole &= all(f.lstat().st_ctime < self._built_at for f in self._built_files())

    def _restore(self, container: str, tools: str) -> None:
        try:
            earlier = _Origin.model_validate_json(self._record.read_bytes())
        except (OSError, ValueError):
            return
        if objection := self._objection(earlier, container, tools):
            self._say_anew(objection)
            return
        console.say(f"Putting back {', '.join(self._keeping.folders)}, which an earlier job built")
        self._origin.tools = earlier.tools
        if self._keeping.may_store:
            self._record.unlink()
        for stored, place in self._places():
            if stored.is_dir():
                _merge(stored, place, self._keeping.may_store)

    def _objection(self, earlier: _Origin, container: str, tools: str) -> str | None:
        now = self._origin
        if earlier.setups != now.setups:
            return "its `setup` has changed"
        if earlier.tools.get(container) != tools:
            return _OTHER_TOOLS
        if earlier.definitions != now.definitions:
            return "a file that defines it has changed"
        if earlier.headers == now.headers and set(earlier.sources) <= set(now.sources):
            return None
        built = {file.name for file in files_in(self._keeping.store)}
        if earlier.headers != now.headers and not any(n.endswith(_LISTS_INCLUDES) for n in built):
            return "a header has changed, and the build does not list what includes it"
        stems = {name.partition(".")[0] for name in built} - {""}
        gone = (Path(name).name for name in set(earlier.sources) - set(now.sources))
        return next((f"{name} is gone" for name in gone if name.partition(".")[0] in stems), None)

    def _store(self) -> None:
        remove(self._keeping.store)
        self._keeping.store.mkdir()
        for stored, place in self._places():
            if not place.is_dir():
                console.say(f"`keep`: {self._name} has made no {place.relative_to(self._tree)}")
                continue
            place.rename(stored)
            for source in (self._tree / name for name in self._origin.sources):
                if source.is_relative_to(place):
                    with contextlib.suppress(FileNotFoundError):
                        source.parent.mkdir(parents=True, exist_ok=True)
                        (stored / source.relative_to(place)).rename(source)
        write_atomically(self._record, self._origin.model_dump_json())

    def _places(self) -> Iterator[tuple[Path, Path]]:
        """Each folder's place in the store and in the tree, unless a link leads out of that."""
        for name in self._keeping.folders:
            if (place := self._tree / name).resolve() == place:
                yield self._keeping.store / digest(name), place

    def _built_files(self) -> list[Path]:
        sources = {self._tree / name for name in self._origin.sources}
        files = (Path(f.path) for _, own in self._places() if own.is_dir() for f in files_in(own))
        return [file for file in files if file not in sources]

    def _content(self, names: Iterable[str]) -> str:
        files = (name for name in names if (self._tree / name).is_file())
        return digest(
            [[n, hashlib.sha256((self._tree / n).read_bytes()).hexdigest()] for n in files]
        )

    def _say_anew(self, reason: str) -> None:
        console.say(f"The kept build of {self._name} is dropped, since {reason}")


def builds_of(cases: Sequence[Case]) -> list[tuple[str, str]]:
    """The commands that build, each with its settings. Where there is no `setup`, `run` does."""
    building = [case for case in cases if case.settings.setup] or cases
    commands = (fill_known(c.settings.setup or c.settings.run, c.values) for c in building)
    return sorted(set(zip(commands, map(str, map(setup_key, building)), strict=True)))


def _state(file: Path) -> object:
    is_small = file.is_file() and file.stat().st_size < _LARGE_FILE
    return hash(file.read_bytes()) if is_small else file.lstat().st_ctime_ns


def _merge(stored: Path, place: Path, may_move: bool) -> None:
    """Adds what the place lacks, with its times."""
    if not (place.exists() or place.is_symlink()):
        place.parent.mkdir(parents=True, exist_ok=True)
        if may_move:
            stored.rename(place)
        elif stored.is_dir() and not stored.is_symlink():
            shutil.copytree(stored, place, symlinks=True)
        else:
            shutil.copy2(stored, place, follow_symlinks=False)
    elif all(each.is_dir() and not each.is_symlink() for each in (stored, place)):
        for inner in list(stored.iterdir()):
            _merge(inner, place / inner.name, may_move)
