"""A secret that a command gives away reaches no file and no screen."""

import base64
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from suites import measure, values, write_suite

from ghbench.masking import Mask, WholeLines

SECRET = "made-up/secret+0123456789"


def leaks(folder, *shown):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "ghbench.yml"]
    contents = {path: path.read_bytes() for path in files} | {t: t.encode() for t in shown}
    return [place for place, content in contents.items() if b"0123456789" in content]


@pytest.mark.slow
def test_no_way_out_of_a_command_reaches_the_logs_the_history_or_the_site(ghbench, tmp_path):
    in_halves = 'printf %s "${HF_TOKEN:0:12}"; sleep 0.3; printf %s "${HF_TOKEN:12}"; exit 1'
    in_a_file = {"results": "{{ out }}/r.csv"}
    server = {"run": "echo no $HF_TOKEN {{ port }}; sleep 9", "fatal": "^no"}
    benchmarks = {
        "crash": {"run": 'echo "401 for https://me:$HF_TOKEN@models.example" >&2; exit 1'},
        "halves": {"run": in_halves},
        "setup": {"setup": "echo $HF_TOKEN; exit 1", "run": "true"},
        "server": {
            "server": server,
            "run": "true",
        },
        "matched": {"run": "echo bad $HF_TOKEN", "must-not-match": "bad"},
        "named": {"run": 'printf "name,ms\\nget $HF_TOKEN,1" > {{ out }}/r.csv', **in_a_file},
        "unread": {"run": 'echo "{ $HF_TOKEN" > {{ out }}/r.csv', **in_a_file},
        "own": {"run": "echo $API_KEY", "env": {"API_KEY": "{{ api_key }}"}},
    }
    suite = {"vars": {"api_key": ""}, "record-env": ["HF_TOKEN"], "benchmarks": benchmarks}
    write_suite(tmp_path, json.dumps(suite))
    options = ["--history=history", "--show-output", "--set=api_key=other-0123456789"]
    done = ghbench("ci", *options, env={"HF_TOKEN": SECRET}, expect=1)
    assert "401 for https://***@models.example" in done.stdout
    assert (tmp_path / "ghbench-out/site/index.html").exists()
    assert leaks(tmp_path, done.stdout, done.stderr) == []


def test_a_secret_in_a_lone_command_is_not_its_name(ghbench, tmp_path):
    done = ghbench("run", "--run", f"true {SECRET}", env={"HF_TOKEN": SECRET})
    assert leaks(tmp_path, done.stdout, done.stderr) == []


@pytest.mark.slow
def test_a_recording_keeps_no_secret_of_an_error(ghbench, tmp_path):
    (tmp_path / "ops.py").write_text(
        "import os\ndef run(case): raise OSError('no ' + os.environ['HF_TOKEN'])"
    )
    (tmp_path / "cases.txt").write_text("one\n")
    options = ["ops.py:run", "--cases=cases.txt", "--python", sys.executable, "--output=out"]
    ghbench("outputs", "record", *options, env={"HF_TOKEN": SECRET}, expect=None)
    assert "OSError: no ***" in (tmp_path / "out/cases.jsonl").read_text()
    assert SECRET not in "".join(path.read_text() for path in tmp_path.glob("out/*.json*"))


def test_a_setting_that_looks_like_a_secret_changes_no_result(tmp_path):
    env = {"TOKEN_BUDGET": "1048576", "TOKENIZER": "gpt2-large", "HF_TOKEN_PATH": "/a/token"}
    text = """benchmarks: {b: {run: 'printf "name,ms\\ngpt2-large,1048576"', results: stdout}}"""
    assert list(values(measure(tmp_path, text, env=env)[0]).values()) == [[1048.576]]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (SECRET, "***"),
        ("made-up%2Fsecret%2B0123456789", "***"),
        (base64.b64encode(SECRET.encode()).decode(), "***=="),
        ("second line of a key", "***"),
        ("wrong password from-a-url", "wrong password ***"),
        ("https://me:p@ss@host/a", "https://***@host/a"),
        (f"hf_{'a' * 34} ghs_{'b' * 36}", "hf_*** ghs_***"),
        (f"'Authorization': 'Bearer {'c' * 20}'", "'Authorization': 'Bearer ***'"),
        (
            f"https://host/a?X-Amz-Signature={'d' * 64}&n=1",
            "https://host/a?X-Amz-Signature=***&n=1",
        ),
        ("ssh://git@host/a http://host:80,3,pass@1 hf_DistilBertForMaskedLM", None),
        (f"task-{'e' * 40} time_per_token=0.12345678901234567", None),
    ],
)
def test_what_is_masked(text, masked):
    variables = {
        "HF_TOKEN": SECRET,
        "DEPLOY_KEY": "first line of a key\nsecond line of a key",
        "PIP_INDEX_URL": "https://me:from-a-url@host/simple",
    }
    assert Mask(variables).text(text) == (masked or text)


@given(st.lists(st.integers(1, 30)))
def test_however_the_output_is_cut_up_it_is_masked_alike(sizes):
    rest, lines, said = f"a {SECRET}\rb\nhf_{'a' * 34}".encode(), WholeLines(), b""
    for size in [*sizes, 1000, 0]:
        said, rest = said + Mask({"KEY": SECRET})(lines.take(rest[:size])), rest[size:]
    assert said == b"a ***\rb\nhf_***"


def test_a_copied_file_keeps_its_layout(tmp_path):
    before = b"\xff" * (2**20 - 9) + b"\0"
    (tmp_path / "a").write_bytes(before + SECRET.encode() + b"\0end")
    copied = Mask({"KEY": SECRET}).copy(tmp_path / "a", tmp_path / "b").read_bytes()
    assert copied == before + b"*" * len(SECRET) + b"\0end"
