import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import result

from ghbench.model.base import slug
from ghbench.model.params import canonical_value, param_text


def test_one_number_written_three_ways_is_one_series():
    assert len({result(params={"n": n}).key for n in (256, 256.0, "256", "256.0")}) == 1


@pytest.mark.parametrize("text", ["3.10", "007", "1e3", "1_000", "+1", "-0", "nan", "٣", "No", ""])
def test_text_that_would_not_print_back_stays_text(text):
    assert canonical_value(text) == text


def test_true_is_not_one():
    assert result(params={"on": True}).key == result(params={"on": "true"}).key
    assert result(params={"on": True}).key != result(params={"on": 1}).key


def test_the_order_of_params_is_shown_and_is_no_part_of_identity():
    one, other = result(params={"tp": 8, "n": 1}), result(params={"n": 1, "tp": 8})
    assert (one.name, other.name) == ("train tp=8 n=1", "train n=1 tp=8")
    assert one.key == other.key


@given(st.one_of(st.text(), st.floats(), st.integers(-(10**17), 10**17), st.booleans()))
def test_a_value_is_the_same_after_a_trip_through_text(value):
    canonical = canonical_value(value)
    assert canonical_value(param_text(canonical)) == canonical


def test_slugs_are_safe_and_keep_names_apart():
    names = ["a b", "a-b", "A b", "a|b", "../a/b", "模型", "数据", "$(id)", "x" * 300, "x" * 301]
    slugs = {slug(name) for name in names}
    assert len(slugs) == len(names)
    for each in slugs:
        assert each.isascii() and each.replace("-", "").isalnum() and len(each) < 80
