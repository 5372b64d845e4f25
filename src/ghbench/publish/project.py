"""Finds the user's MkDocs project."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from ghbench.errors import BadInput


@dataclass(frozen=True)
class Project:
    config: Path
    docs_dir: Path
    # None where the project has no `nav`, and so lists every page.
    nav: str | None

    def lists(self, page: Path) -> bool:
        return self.nav is None or page.relative_to(self.docs_dir).as_posix() in self.nav


def projects_in(folders: Iterable[Path]) -> Iterator[Project]:
    configs = (folder / name for folder in folders for name in ("mkdocs.yml", "mkdocs.yaml"))
    return (_project(config.resolve()) for config in configs if config.is_file())


def _project(config: Path) -> Project:
    try:
        # This loader ignores tags such as !ENV and !!python/name, which only MkDocs knows.
        settings = yaml.load(config.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise BadInput(f"{config} is not valid YAML: {' '.join(str(error).split())}") from None
    if not (isinstance(settings, dict) and isinstance(settings.get("docs_dir", ""), str)):
        raise BadInput(
            f"cannot tell from {config} where the docs are. Make its docs_dir a plain path, "
            "or give --standalone"
        )
    docs_dir = (config.parent / settings.get("docs_dir", "docs")).resolve()
    return Project(config, docs_dir, str(settings["nav"]) if settings.get("nav") else None)
