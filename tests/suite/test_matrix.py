import pytest
from suites import cases, names


def expanded(matrix):
    found = cases(f"benchmarks: {{b: {{run: x, matrix: {matrix}}}}}")
    return [name.removeprefix("b ") for name in names(found)]


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("{}", ["b"]),
        ("{a: 1}", ["a=1"]),
        ("{a: [1, 2], c: [x, y]}", ["a=1 c=x", "a=1 c=y", "a=2 c=x", "a=2 c=y"]),
        ("{a: [1, 2], c: [x, y], exclude: [{a: 1.0}, {a: 2, c: y}]}", ["a=2 c=x"]),
        ("{a: [1, 2], exclude: [{a: 1}], include: [{a: 1, c: z}]}", ["a=2", "a=1 c=z"]),
        ("{include: [{a: 1}, {c: 2}]}", ["a=1", "c=2"]),
        ("{model: [{size: 7b, tp: 1}, {size: 70b, tp: 8}]}", ["size=7b tp=1", "size=70b tp=8"]),
        ("{v: [3.10, 3.1, no, 010, 1:30]}", ["v=3.10", "v=3.1", "v=no", "v=010", "v=1:30"]),
    ],
)
def test_a_matrix_expands_in_order(matrix, expected):
    assert expanded(matrix) == expected


def test_include_overwrites_only_added_values_and_never_extends_an_added_case():
    include = "[{n: 1}, {n: 2, tp: 8}, {tp: 16}, {tp: 16, n: 3}]"
    assert expanded(f"{{tp: [4, 8], include: {include}}}") == [
        "tp=4 n=1",
        "tp=8 n=2",
        "tp=16",
        "tp=16 n=3",
    ]


def test_a_benchmarks_keys_go_over_the_defaults():
    own, plain = cases("""
        defaults: {repeat: 3, timeout: 10m, env: {A: a, B: b}}
        benchmarks:
          own: {run: x, repeat: 5, timeout: , env: {B: own}}
          plain: {run: x}
    """)
    assert (own.settings.repeat, own.settings.timeout) == (5, None)
    assert own.settings.env == {"A": "a", "B": "own"}
    assert (plain.settings.repeat, plain.settings.timeout) == (3, 600)


def test_vars_fill_any_key_and_are_no_part_of_identity():
    [case] = cases("vars: {n: 2}\nbenchmarks: {b: {run: x, repeat: '{{ n }}'}}", n="7")
    assert (case.name, case.settings.repeat) == ("b", 7)


def test_anchors_and_merge_keys_work():
    _, second = cases("benchmarks:\n  a: &a {run: x, repeat: 2}\n  b: {<<: *a, run: y}")
    assert (second.settings.run, second.settings.repeat) == ("y", 2)


def test_a_setting_may_vary_by_case_and_be_no_param():
    naive, traced = cases("""
        benchmarks:
          train:
            run: x
            matrix:
              method: [naive, traced]
              include: [{budget: 1m}, {method: traced, budget: 2m}]
            not-params: budget
            run-for: "{{ budget }}"
            results: stdout
            relative-to: {method: naive}
    """)
    assert (traced.name, traced.partner) == ("train method=traced", "train method=naive")
    assert (naive.settings.run_for, traced.settings.run_for) == (60, 120)


def test_a_cases_definition_follows_what_it_runs_and_nothing_else():
    def definition(keys="", **variables):
        text = f"vars: {{a: 1, b: 1}}\nbenchmarks: {{x: {{run: 'go {{{{ a }}}}', {keys}}}}}"
        return cases(text, **variables)[0].definition

    assert definition() == definition("repeat: 5, timeout: 1m", b="2")
    assert len({definition(), definition(a="2"), definition("env: {A: 1}")}) == 3
