import pytest
from suites import cases

from ghbench.errors import BadInput

BENCHMARK = "benchmarks:\n  b:\n    run: x\n    "


def complaint(text, **variables):
    with pytest.raises(BadInput) as error:
        cases(text, **variables)
    return str(error.value)


@pytest.mark.parametrize(
    ("line", "key", "advice"),
    [
        ("repaet: 3", "repaet", "Did you mean 'repeat'?"),
        ("relative_to: {a: 1}", "relative_to", "Did you mean 'relative-to'?"),
        ("results: {skipfirst: 1}", "results.skipfirst", "Did you mean 'skip-first'?"),
        ("results: {format: cvs}", "results.format", "Did you mean 'csv'?"),
        ("results: {reduce: meen}", "results.reduce", "'mean'"),
        ("results: [a, b]", "results", "found a list"),
        ("repeat: three", "repeat", "expected a whole number, found 'three'"),
        ("repeat: 0", "repeat", "greater than or equal to 1"),
        ("timeout: soon", "timeout", "Write it like 90s"),
        ("env: [A=1]", "env", "expected a mapping"),
        ("run: y", "run", "given twice"),
        ("run-for: 1m", "run-for", "it needs `results`"),
        ("setup: make {{ tre }}", "setup", "unknown placeholder 'tre'. Did you mean 'tree'?"),
        ("setup: make ${{ matrix.tp }}", "setup", "A suite is not a workflow"),
        ("setup: make ${{ tree }}", "setup", "Write {{ tree }}"),
        ("setup: make {{ shard * 2 }}", "setup", "holds one name"),
        ("env: {A: '{{ tree | upper }}'}", "env.A", "holds one name"),
        ("env: {A: '{{ b }}'}", "env.A", "unknown placeholder 'b'"),
        ("results: {{ out }}", "results", "quote a value that starts with {{"),
        ("matrix: [1, 2]", "matrix", "expected a mapping"),
        ("matrix: {a: []}", "matrix", "it makes no case"),
        ("matrix: {a: [1, 1.0]}", "matrix", "makes the case 'b a=1' twice"),
        ("matrix: {out: [1]}", "matrix", "ghbench's own placeholder"),
        ("matrix: {size: [1], exclude: [{sise: 1}]}", "matrix.exclude[0]", "Did you mean 'size'?"),
        ("matrix: {a: [1, 2], exlude: [{a: 1}]}", "matrix.exlude", "Did you mean 'exclude'?"),
        ("matrix: {a: [1], includes: [{b: 1}]}", "matrix.includes", "Did you mean 'include'?"),
        ("matrix: {a: &n [0,1,2,3,4,5,6,7,8,9], b: *n, c: *n, d: *n, e: *n}", "matrix", "limit"),
        ("relative-to: {methd: a}\n    matrix: {method: [a]}", "relative-to.methd", "'method'?"),
        ("relative-to: {m: c}\n    matrix: {m: [a]}", "relative-to", "needs 'b m=c'"),
    ],
)
def test_a_mistake_names_its_file_line_and_key(line, key, advice):
    message = complaint(BENCHMARK + line)
    assert message.startswith(f"ghbench.yml:4: benchmarks.b.{key}: ")
    assert advice in message


@pytest.mark.parametrize(
    ("text", "start", "advice"),
    [
        ("", "ghbench.yml: ", "`benchmarks`"),
        ("benchmark:\n  b: {run: x}", "ghbench.yml:1: benchmark: ", "Did you mean 'benchmarks'?"),
        ("benchmarks:\n  - run: x", "ghbench.yml:1: benchmarks: ", "expected a mapping"),
        ("benchmarks:\n  b: {repeat: 2}", "ghbench.yml:2: benchmarks.b.run: ", "required"),
        ("benchmarks:\n  b: {rn: x}", "ghbench.yml:2: benchmarks.b.rn: ", "Did you mean 'run'?"),
        (f"{BENCHMARK}\ndefaults:\n  warmp: 1", "ghbench.yml:6: defaults.warmp: ", "'warmup'?"),
        (f"{BENCHMARK}\npython: {{instal: x}}", "ghbench.yml:5: python.instal: ", "'install'?"),
        (f"{BENCHMARK}\nvars: {{out: x}}", "ghbench.yml:5: vars.out: ", "ghbench's own"),
        ("benchmarks:\n\tb: {run: x}", "ghbench.yml:2: not valid YAML", "not tabs"),
        (BENCHMARK + "results: {{ out }}/a.csv", "ghbench.yml:4: not valid YAML", "quote"),
        ("a: &a [*a]", "ghbench.yml ", "alias contains itself"),
    ],
)
def test_a_mistake_outside_a_benchmark_is_placed_too(text, start, advice):
    message = complaint(text)
    assert message.startswith(start) and advice in message


def test_set_takes_only_declared_vars():
    assert "Did you mean 'models'?" in complaint(f"vars: {{models: a}}\n{BENCHMARK}", model="b")


def test_a_file_past_the_limit_is_refused():
    assert "limit of 2 MB" in complaint("#" * 2_000_001)


def test_a_variable_may_be_named_like_a_key():
    [case] = cases(BENCHMARK + "env: {run: '${{ tree }}'}")
    assert case.settings.env == {"run": "${{ tree }}"}
