"""The files that are made from the declarations of options and suite keys."""

from pathlib import Path

from generate import actions, interface, reference, schemas

ROOT = Path(__file__).resolve().parents[2]
SNAPSHOT = ROOT / "tests/compatibility/interface.txt"


def manifests() -> dict[Path, str]:
    """Each action.yml, by its folder."""
    paths = [ROOT / "action.yml", *sorted(ROOT.glob("actions/*/action.yml"))]
    return {p.parent.relative_to(ROOT): actions.filled(p.read_text("utf-8")) for p in paths}


def generated_files() -> dict[Path, str]:
    filled = manifests()
    return {
        **{ROOT / folder / "action.yml": text for folder, text in filled.items()},
        ROOT / "docs/reference/actions.md": reference.actions_page(filled),
        ROOT / "docs/reference/commands.md": reference.commands_page(),
        ROOT / "docs/reference/suite.md": reference.suite_page(),
        ROOT / "docs/schemas/run.json": schemas.run_schema(),
        ROOT / "docs/schemas/suite.json": schemas.suite_schema(),
        SNAPSHOT: interface.snapshot(SNAPSHOT.read_text("utf-8"), filled),
    }
