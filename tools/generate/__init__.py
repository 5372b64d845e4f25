"""The files that are made from the declarations of options and suite keys."""

from pathlib import Path

from generate import actions, reference, schemas

ROOT = Path(__file__).resolve().parents[2]


def generated_files() -> dict[Path, str]:
    paths = [ROOT / "action.yml", *sorted(ROOT.glob("actions/*/action.yml"))]
    manifests = {path: actions.filled(path.read_text(encoding="utf-8")) for path in paths}
    by_folder = {path.parent.relative_to(ROOT): text for path, text in manifests.items()}
    return {
        **manifests,
        ROOT / "docs/reference/actions.md": reference.actions_page(by_folder),
        ROOT / "docs/reference/commands.md": reference.commands_page(),
        ROOT / "docs/reference/suite.md": reference.suite_page(),
        ROOT / "docs/schemas/run.json": schemas.run_schema(),
    }
