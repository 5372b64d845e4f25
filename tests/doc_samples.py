"""The YAML and the commands that the manual shows."""

import re

import yaml
from support import ROOT

_PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]


def _blocks(language, having):
    return {
        f"{page.relative_to(ROOT)}#{number}": text
        for page in sorted(_PAGES)
        for number, text in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        )
        if re.search(having, text, re.MULTILINE)
    }


SUITES_IN_DOCS = _blocks("yaml", "^benchmarks:")
WORKFLOWS_IN_DOCS = _blocks("yaml", "^jobs:")
STEPS_IN_DOCS = [s for text in _blocks("yaml", "^- uses:").values() for s in yaml.safe_load(text)]
COMMANDS_IN_DOCS = [
    command.strip()
    for text in _blocks("sh", "ghbench ").values()
    for command in re.findall(
        r"(?:^|&& )(?:bin/)?ghbench ([^\n&>]*)", text.replace("\\\n", ""), re.M
    )
]
