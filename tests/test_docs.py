"""The manual builds, and the suites in it are valid."""

import re
import subprocess
import sys

import pytest
from support import ROOT

from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")]
SUITES = {
    f"{page.relative_to(ROOT)}#{number}": text
    for page in sorted(PAGES)
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
    if re.search("^benchmarks:", text, re.MULTILINE)
}


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_in_the_docs_is_valid(name):
    assert expand_suite(parse_document(name, SUITES[name]), {}, {}).cases


def test_the_manual_builds_with_no_broken_link(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
