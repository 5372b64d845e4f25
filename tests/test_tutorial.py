"""The tutorial's commands work as they are written, and end as it shows."""

import os
import re
import subprocess

import pytest
from support import ROOT

STEPS = re.compile(r"```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
END = "end of a step, with status"


def followed(page, folder):
    """Each step's output and exit status, from one shell."""
    script = "".join(f'{commands}echo "{END} $?"\n' for commands, _ in STEPS.findall(page))
    env = os.environ | {"PATH": f"{ROOT}/bin:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=folder, env=env, capture_output=True, text=True
    )
    return re.findall(rf"(.*?){END} (\d+)\n", done.stdout, re.DOTALL)


def gist(output):
    """The first line, without its numbers and commits."""
    return re.sub(r"\b[0-9a-f]{7}\b|[\d.]+%", "", output.partition("\n")[0])


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    outputs, statuses = zip(*followed(page, tmp_path), strict=True)
    shown = [output for _, output in STEPS.findall(page)]
    assert statuses == ("0", "0", "1", "0", "0", "0")
    # On a busy machine, noise may add an event or hide one.
    assert [gist(outputs[step]) for step in (1, 2, 4)] == [gist(shown[step]) for step in (1, 2, 4)]
    assert re.match(r"\d events? in 11 runs", outputs[3])
    assert "Add a layer" in outputs[4]
    assert (tmp_path / "demo/ghbench-out/site/dashboard/app.js").exists()
    assert "deploy: true" in (tmp_path / "demo/.github/workflows/ghbench.yml").read_text()
