"""One run of a case's `profile` command on one side."""

import re
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.loading import load_profile
from ghbench.masking import Mask
from ghbench.measure.result_files import matching_files
from ghbench.measure.side_runner import SideRunner, seeded
from ghbench.model.profile import Profile
from ghbench.suite.cases import Case
from ghbench.suite.schema import OutputSettings, ProfileSettings

# A launch's own `out` ends with it, so the command gets a folder of ours under another name.
_OUT, _OUR_OUT = re.compile(r"\{\{\s*out\s*\}\}"), "ghbench.profile"
# One name with a colon would cost the job its whole artifact. The end of a name tells its kind.
_UNSAFE, _LONGEST_NAME = re.compile(r"[^\w.+-]", re.ASCII), 200


def capture(case: Case, runner: SideRunner, number: int) -> Profile:
    """Runs it as a launch whose time is dropped. Its files are kept beside the case's logs."""
    case = runner.workspace.side.own(case)
    settings = case.settings.profile
    assert settings
    seed, name = ["profile", number], f"profile-{number}"
    runner.prepare(case)
    if case.settings.server:  # it has just started, and is cold
        for turn in range(case.settings.warmup):
            runner.measure(_with(case, warmup=0), "profile-warm-up", [seed, turn])
    workspace = runner.workspace
    with workspace.placeholders(case, **seeded(case, seed, {})) as values:
        before = _matches(settings.results, values, workspace.side.folder)
        runner.measure(_profiling(case, settings), name, seed, **{_OUR_OUT: values["out"]})
        after = _matches(settings.results, values, workspace.side.folder)
        written = [path for path, state in after.items() if before.get(path) != state]
        if not written:
            raise BadInput(f"it wrote no file that matches {settings.results}")
        folder = workspace.log(case, name).parent
        stem = f"{name}-{workspace.side.name}"
        names = [_UNSAFE.sub("-", path.name)[-_LONGEST_NAME:] for path in written]
        kept = [
            Mask().copy(path, folder / f"{stem}{f'-{n}' * (len(written) > 1)}-{own}")
            for n, (path, own) in enumerate(zip(written, names, strict=True), 1)
        ]
    first, *others = map(load_profile, kept)
    for other in others:
        if (other.kind, other.has_unit) != (first.kind, first.has_unit):
            raise BadInput(f"{settings.results} matches different kinds of profile. Narrow it")
        first.include(other)
    return first


def _profiling(case: Case, settings: ProfileSettings) -> Case:
    def into_our_folder(text: str) -> str:
        return _OUT.sub(f"{{{{ {_OUR_OUT} }}}}", text)

    return _with(
        case,
        run=into_our_folder(settings.run),
        timeout=settings.timeout,
        results=None,
        run_for=None,
        turns=False,
        warmup=0,
        outputs=OutputSettings(),
        must_match=[],
        must_not_match=[],
    )


def _with(case: Case, **keys: object) -> Case:
    return case.model_copy(update={"settings": case.settings.model_copy(update=keys)})


def _matches(template: str, values: dict[str, str], folder: Path) -> dict[Path, object]:
    """The files, each with what changes when it is written."""
    files = matching_files(folder, template, values)
    return {path: (path.stat().st_ino, path.stat().st_ctime_ns) for path in files}
