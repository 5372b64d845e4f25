"""A series that is now read otherwise goes on, through the command that the report gives."""

import csv
import json
import shlex

import pytest
from support import result, run, save

MISREAD = {
    "a setting was a metric": (
        [result("softmax", [0.0015]), result("softmax", [128], metric="block_size", unit="")],
        "kernel,block_size,time_ms\nsoftmax,128,1.5\n",
    ),
    "a rate was a time": (
        [
            result("r", [v], params={"n": 8}, metric=f"{n}_gb")
            for n, v in [("triton", 400), ("torch", 380)]
        ],
        "N,Triton-GB/s,Torch-GB/s\n8.000000,400.5,380.5\n",
    ),
    "a unit was in the name": (
        [result("a[1]", [12.5], metric="latencyms", unit="", better=None)],
        "name,latencyMs\na[1],12.5\n",
    ),
    "only the unit was absent": (
        [result("a", [12.5], metric="ms_median", unit="", better=None)],
        "name,ms_median\na,12.5\n",
    ),
}


def compared(ghbench, tmp_path, stored, table):
    if stored:
        files = [save(run(*stored, run_id=n), tmp_path / f"{n}.json") for n in range(9)]
        ghbench("record", *files, "--history=h", "--trunk")
    (tmp_path / "r.csv").write_text(table)
    shown = ghbench("compare", "r.csv", "--history=h", "--json=c.json").stdout
    return json.loads((tmp_path / "c.json").read_text()), shown


@pytest.mark.parametrize(("stored", "table"), MISREAD.values(), ids=MISREAD)
def test_the_reports_command_joins_the_history(ghbench, tmp_path, stored, table):
    before, shown = compared(ghbench, tmp_path, stored, table)
    assert before["renames"]
    for command in before["renames"]:
        assert command in shown
        ghbench(*shlex.split(command)[1:])
    after, _ = compared(ghbench, tmp_path, [], table)
    joined = [each for each in after["series"] if each["verdict"] != "removed"]
    assert {each["verdict"] for each in joined} == {"unchanged"}
    ghbench("history", "export", "--history=h", "--output=all.csv")
    first = next(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    assert float(first["value"]) == float(first["values"]) == pytest.approx(joined[0]["old"])


@pytest.mark.parametrize(
    "table", ["drop,time\n0.1,9\n0.5,1\n", "name,time\nr2,77\n", "name,speed\nother,1\n"]
)
def test_no_command_is_given_where_the_heir_is_in_doubt(ghbench, tmp_path, table):
    assert compared(ghbench, tmp_path, [result("r", unit="")], table)[0]["renames"] == []
