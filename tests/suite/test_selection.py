import pytest
from hypothesis import given
from hypothesis import strategies as st
from suites import cases, names

from ghbench.errors import BadInput
from ghbench.suite.paths import matching
from ghbench.suite.selection import select, split

CASES = cases("""
    benchmarks:
      llama-7b: {run: x, matrix: {tp: [1, 4]}}
      llama-70b: {run: x, matrix: {tp: [4, 8]}}
      "copy [host] | é": {run: x}
      train:
        run: x
        matrix: {task: [a, b], method: [naive, traced, patched]}
        relative-to: {method: naive}
""")


@pytest.mark.parametrize(
    ("words", "skips", "expected"),
    [
        (["llama-*", "tp=1,8"], [], ["llama-7b tp=1", "llama-70b tp=8"]),
        (["llama-* tp=4.0"], [], ["llama-7b tp=4", "llama-70b tp=4"]),
        (["llama-7b", "copy*"], [], ["llama-7b tp=1", "llama-7b tp=4", "copy [host] | é"]),
        (["copy [host] | é"], [], ["copy [host] | é"]),
        (["llama-70b tp=8"], [], ["llama-70b tp=8"]),
        (["llama-*"], ["llama-7b tp=4", "tp=8"], ["llama-7b tp=1", "llama-70b tp=4"]),
        (["task=b", "method=tr*"], [], ["train task=b method=naive", "train task=b method=traced"]),
        (
            ["task=a"],
            ["method=naive,traced"],
            ["train task=a method=naive", "train task=a method=patched"],
        ),
    ],
)
def test_globs_are_alternatives_filters_all_hold_and_partners_stay(words, skips, expected):
    assert names(select(CASES, words, skips)) == expected


@pytest.mark.parametrize(
    ("words", "skips", "message"),
    [
        (["train", "lama-7b"], [], "no benchmark matches 'lama-7b'. Did you mean 'llama-7b'?"),
        (["methd=naive"], [], "Did you mean 'method'?"),
        (["tp=4,16"], [], "no case has tp=16"),
        ([], ["trian"], "Did you mean 'train'?"),
        (["llama-7b", "tp=8"], [], "no case is left"),
        ([], ["*"], "no case is left"),
    ],
)
def test_a_word_that_matches_nothing_is_an_error(words, skips, message):
    with pytest.raises(BadInput) as error:
        select(CASES, words, skips)
    assert message in str(error.value)


@given(st.sets(st.sampled_from(names(CASES)), min_size=1), st.integers(1, 12))
def test_shards_hold_each_case_once_and_with_its_partner(wanted, count):
    chosen = select(CASES, sorted(wanted))
    shards = split(chosen, count)
    assert sorted(name for shard in shards for name in names(shard)) == sorted(names(chosen))
    assert all(case.partner in (None, *names(shard)) for shard in shards for case in shard)
    sizes = [len(shard) for shard in shards]
    assert len(sizes) == count and max(sizes) - min(sizes) <= 3


def test_a_variant_with_extra_params_finds_its_partner():
    _, slow = cases("""
        benchmarks:
          b:
            run: x
            matrix: {method: [naive, slow], include: [{method: slow, budget: 5m}]}
            relative-to: {method: naive}
    """)
    assert slow.partner == "b method=naive"


def test_a_filters_value_may_hold_a_space():
    found = cases("benchmarks: {a: {run: x, matrix: {model: [R1 FP4, R1]}}}")
    assert names(select(found, ["model=R1 FP4"])) == ["a model=R1 FP4"]


@pytest.mark.parametrize("words", [["a-* tp=8 or b"], ["a-*", "tp=8", "or", "b"]])
def test_or_joins_selections(words):
    suite = cases("benchmarks: {a-1: {run: x, matrix: {tp: [4, 8]}}, b: {run: x}, c: {run: x}}")
    assert names(select(suite, words)) == ["a-1 tp=8", "b"]
    with pytest.raises(BadInput, match="`or` needs a selection on each side"):
        select(suite, [*words, "or"])


@pytest.mark.parametrize(
    ("globs", "chosen"),
    [
        (["*.py"], "a.py"),
        (["**.py"], "a.py s/b.py s/t/c.py"),
        (["**/b.py", "s/t"], "s/b.py s/t/c.py"),
        (["s/**", "!s/t/**"], "s/b.py s/d.jsx"),
        (["!**.py"], "s/d.jsx"),
        (["s/[a-d].jsx?"], "s/d.jsx"),
        (["s/[!d].*"], "s/b.py"),
        (["s/*"], "s/b.py s/d.jsx"),
        (["s/**", "!s/*"], "s/t/c.py"),
    ],
)
def test_paths_follow_a_workflows_rules(globs, chosen):
    assert matching(globs, ["a.py", "s/b.py", "s/t/c.py", "s/d.jsx"]) == set(chosen.split())


def test_a_folder_named_cpp_is_no_repetition():
    assert matching(["c++/**"], ["c/a", "c++/a"]) == matching([r"c\+\+"], ["c++/a"]) == {"c++/a"}
