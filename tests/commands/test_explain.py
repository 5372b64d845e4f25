"""`ghbench explain` with a baseline. All numbers are invented."""

import json
import marshal
import random
import subprocess
import sys

import pytest
from pytest import approx

KERNELS = {f"kernel_{letter}": 1e6 * (n + 1) for n, letter in enumerate("abcdefghijklmnopqrst")}


@pytest.fixture
def explain(ghbench, tmp_path):
    def call(old, new, **settings):
        arguments = []
        for number, kernels in enumerate([*old, *new]):
            rows = (f'1,{time:.0f},1,"{name}"\n' for name, time in kernels.items())
            header = "Time (%),Total Time (ns),Instances,Name\n"
            (tmp_path / f"{number}.csv").write_text(header + "".join(rows))
            arguments.append("--baseline=" * (number < len(old)) + f"{number}.csv")
        call.said = ghbench("explain", *arguments, "--json=out.json", **settings).stdout
        return json.loads((tmp_path / "out.json").read_text())["parts"]

    return call


def noisy(kernels, *speeds):
    noise = random.Random(str(speeds))
    return [{k: t * speed * noise.gauss(1, 0.02) for k, t in kernels.items()} for speed in speeds]


def test_one_capture_a_side_lists_every_difference_and_says_that_the_noise_is_unknown(explain):
    old = {"same": 5e9, "slower": 1e9, "gemm_64x64": 2e9}
    parts = explain([old], [{"same": 5e9, "slower": 5e9, "gemm_128x64": 3e9}])
    assert [(p["name"], p["old"], p["new"], p["state"], p["share"]) for p in parts] == [
        ("slower", 1, 5, None, 0.8),
        ("gemm_128x64", 0, 3, "new", 0.6),
        ("gemm_64x64", 2, 0, "gone", -0.4),
    ]
    assert "the noise is unknown" in explain.said


def test_generated_numbers_do_not_make_a_new_part(explain):
    names = ["triton_poi_fused_add_{}", "thrust::THRUST_20080{}_900_NS::k", "f at 0x7f00aa0{}"]
    assert explain(*([{name.format(n): 1e6 for name in names}] for n in (1, 2))) == []


def test_a_drifting_machine_is_not_blamed_on_any_part(explain):
    assert explain(noisy(KERNELS, 1, 1.3, 1.05), noisy(KERNELS, 1.3, 1.1, 1.33)) == []
    assert "No kernel differs by more than the noise" in explain.said


def test_a_slowdown_that_is_smaller_than_the_drift_is_found(explain):
    slower = KERNELS | {"kernel_j": 1.25e7}
    (part,) = explain(noisy(KERNELS, 1.3, 1.1, 1.33), noisy(slower, 1, 1.3, 1.05))
    assert (part["name"], part["new"] / part["old"]) == ("kernel_j", approx(1.25, abs=0.05))


def test_a_slowdown_of_everything_is_not_taken_for_drift(explain):
    parts = explain(noisy(KERNELS, 1, 1.01, 0.99), noisy(KERNELS, 1.5, 1.51, 1.49))
    assert len(parts) > 15 and all(part["new"] > part["old"] for part in parts)


def test_names_stay_text_in_a_summary(explain, tmp_path):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    (tmp_path / "summary").touch()
    explain([{"<img src=x>|@all": 1e6}], [{"<img src=x>|@all": 2e6}], env=env)
    summary = (tmp_path / "summary").read_text()
    assert "img src" in summary and "<img" not in summary and "@all" not in summary


def test_profiles_of_different_kinds_are_not_compared(explain, ghbench, tmp_path):
    explain([], [KERNELS])
    (tmp_path / "stacks").write_text("main;work 3\n")
    assert "one profiler" in ghbench("explain", "stacks", "--baseline=0.csv", expect=2).stderr


@pytest.fixture
def compare(ghbench, tmp_path):
    def call(old, new):
        for number, content in enumerate([*old, *new]):
            (tmp_path / str(number)).write_bytes(content)
        names = ("--baseline=" * (n < len(old)) + str(n) for n in range(len(old) + len(new)))
        call.said = ghbench("explain", *names, "--json=out.json").stdout
        return json.loads((tmp_path / "out.json").read_text())

    return call


def figures(parts):
    return [(part["name"], part["old"], part["new"]) for part in parts]


def test_all_folded_stacks_get_one_unit(compare):
    old = b"main;a 5000000000\nmain;b 2000000000\n"
    found = compare([old], [old.replace(b"b 2", b"b 4") + b"main;rare 1\n"])
    assert figures(found["parts"]) == [("b", 2, 4), ("rare", 0, 1e-9)]


def test_the_narrowest_caller_of_each_package_is_named_and_python_itself_is_not(compare):
    stack = (
        "main (run.py:9);step (run.py:4);load (lib/io.py:3);load (lib/io.py:3);"
        "compile (re/__init__.py:1);_parse (re/_parser.py:5) {}\nmain (run.py:9) 100\n"
    )
    found = compare([stack.format(100).encode()], [stack.format(300).encode()])
    assert figures(found["callers"]) == [("load (io.py)", 1, 3), ("step (run.py)", 1, 3)]
    assert "is in _parse (_parser.py). Most of the change is under load (io.py)." in compare.said


def test_a_caller_is_named_where_each_of_its_calls_is_lost_in_the_noise(compare):
    def captures(total):
        return [f"main;a {a}\nmain;b {total - a}\n".encode() for a in (1, 50, total - 1)]

    found = compare(captures(100), captures(150))
    assert (found["parts"], figures(found["callers"])) == ([], [("main", 1, 1.5)])


def test_no_caller_is_named_for_noise(compare):
    old, new = ([f"main;a {a}\n".encode() for a in own] for own in [(80, 100, 120), (90, 110, 130)])
    assert compare(old, new)["callers"] == []


def test_functions_of_one_name_count_once_where_one_calls_the_other(compare):
    def stats(seconds):
        outer, inner, beside = (("/x/net.py", line, "forward") for line in (1, 2, 3))
        between = ("~", 0, "call")
        return marshal.dumps(
            {
                outer: (1, 1, 0.0, seconds, {}),
                between: (1, 1, 0.0, seconds, {outer: ()}),
                inner: (1, 1, 0.0, seconds, {between: ()}),
                ("~", 0, "mm"): (1, 1, seconds, seconds, {inner: ()}),
                beside: (1, 1, 0.5, 0.5, {}),
            }
        )

    assert figures(compare([stats(1.0)], [stats(3.0)])["callers"]) == [
        ("forward (net.py)", 1.5, 3.5)
    ]


def test_an_import_that_compiles_a_large_pattern_is_named(compare, tmp_path):
    (tmp_path / "app.py").write_text("import patterns")

    def capture(words):
        code = f"import re; re.compile('|'.join(map('{{0}}[ab]{{0}}'.format, range({words}))))"
        (tmp_path / "patterns.py").write_text(code)
        command = [sys.executable, "-B", "-m", "cProfile", "-o", "stats", "app.py"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return (tmp_path / "stats").read_bytes()

    compare([capture(1)], [capture(5000)])
    assert "Most of the change is under the module-level code of patterns.py." in compare.said
