import csv
import io
import json

from support import result, run, save

NAMES = ['say "hi", twice', "a|b::c", "$(id)", "größe", "[red]x[/red]"]


def test_a_table_scales_units_and_keeps_names_as_text(ghbench, tmp_path):
    save(run(*(result(name, [0.0125]) for name in NAMES)), tmp_path / "out/run.json")
    table = ghbench("show", "out").stdout
    assert "12.5 ms" in table
    assert [name for name in NAMES if name not in table] == []


def test_csv_keeps_names_as_text_and_defuses_formulas(ghbench, tmp_path):
    results = [result(name, [-1.5], params={"unit": "x"}) for name in [*NAMES, "=1+1"]]
    path = save(run(*results), tmp_path / "run.json")
    rows = list(csv.DictReader(io.StringIO(ghbench("show", path, "--output-format", "csv").stdout)))
    assert [row["benchmark"] for row in rows] == [*NAMES, "'=1+1"]
    assert {(row["param_unit"], row["unit"], row["value"]) for row in rows} == {("x", "s", "-1.5")}


def test_json_is_one_run_file_of_all_that_a_glob_matches(ghbench, tmp_path):
    (tmp_path / "a.txt").write_text("1\n3\n")
    (tmp_path / "b.txt").write_text("name,time_ms\nb,500\n")
    shown = ghbench("show", "*.txt", "--output-format=json", "--param=tp=8", "--testbed=h200")
    results = json.loads(shown.stdout)["results"]
    assert sorted((r["benchmark"], r["params"], r["testbed"], r["values"]) for r in results) == [
        ("a", {"tp": 8}, "h200", [2]),
        ("b", {"tp": 8}, "h200", [0.5]),
    ]


def test_files_that_clash_are_shown_apart_and_never_joined(ghbench, tmp_path):
    paths = [save(run(result(values=[n])), tmp_path / f"{n}.json") for n in (1, 2)]
    assert ghbench("show", *paths).stdout.count("train") == 2
    assert "do not make one run" in ghbench("show", *paths, "--output-format=csv", expect=2).stderr


def test_a_testbed_option_does_not_mix_up_two_testbeds(ghbench, tmp_path):
    path = save(run(result(testbed="h200"), result(testbed="b200")), tmp_path / "run.json")
    assert "several testbeds (b200, h200)" in ghbench("show", path, "--testbed=x", expect=2).stderr


def test_a_wrong_path_is_bad_input(ghbench):
    assert "nope.json: No such file" in ghbench("show", "nope.json", expect=2).stderr
