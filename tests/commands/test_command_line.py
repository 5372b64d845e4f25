import json

import pytest
from support import result, run, save

from generate.declarations import commands
from ghbench.app.job import Job
from ghbench.cli.main import command_line


@pytest.mark.parametrize("command", commands())
def test_every_command_has_help(command, capsys):
    command_line(Job()).main([*command.split(), "--help"], "ghbench", standalone_mode=False)
    assert f"Usage: ghbench {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [(["marge"], "Did you mean 'merge'?"), (["merge", "--ouput", "x"], "--output")],
)
def test_a_typo_gets_the_near_match(ghbench, arguments, hint):
    assert hint in ghbench(*arguments, expect=2).stderr


def test_an_actions_inputs_are_its_flags_and_never_other_flags(ghbench, tmp_path):
    save(run(result("a")), tmp_path / "--raw")
    save(run(result("b")), tmp_path / "two words.json")
    inputs = {
        "FILES": "--raw\n\ntwo words.json\n",
        "OUTPUT": "-o.json",
        "BRANCH": "",
        "RAW": "False",
    }

    ghbench(
        "merge", "--from-action-inputs", env={f"GHBENCH_INPUT_{k}": v for k, v in inputs.items()}
    )

    merged = json.loads((tmp_path / "-o.json").read_bytes())
    assert {each["benchmark"] for each in merged["results"]} == {"a", "b"}


def test_a_switch_that_is_neither_true_nor_false_is_refused(ghbench):
    refused = ghbench("merge", "--from-action-inputs", env={"GHBENCH_INPUT_RAW": "ture"}, expect=2)
    assert "raw must be true or false" in refused.stderr
