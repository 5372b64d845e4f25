import json
import math

import pytest
from pydantic import ValidationError
from support import result, run

from ghbench.model.ratios import ratios
from ghbench.model.run import Run


def test_the_smallest_run_file_reads_and_writes_back_the_same():
    written = {
        "schema_version": 1,
        "run_id": "12345678",
        "run_date": "2026-01-05T03:00:00Z",
        "commit_sha": "abc",
        "branch": "main",
        "results": [
            {
                "benchmark": 'größe "7b" | $(id)',
                "params": {"tp": 8, "torch": "2.10"},
                "metric": "output_throughput",
                "testbed": "nvidia-h200",
                "unit": "tok/s",
                "better": None,
                "values": [4102.5, 4110.1, 4097.8],
            }
        ],
    }
    parsed = Run.model_validate(written)
    again = json.loads(parsed.to_json())
    assert Run.model_validate(again) == parsed
    del again["shards"], again["results"][0]["shard"]
    assert again == written


def test_an_absent_value_is_a_warning_and_never_zero():
    partial = result(values=[2.0, None, math.nan, math.inf])
    assert partial.values == [2.0]
    assert "absent" in partial.warnings[0]
    assert result(values=[None]).value is None


def test_true_is_no_value():
    with pytest.raises(ValidationError, match="not true or false"):
        result(values=[True])


def test_a_shard_without_a_name_is_named_by_its_content():
    names = [run(result(values=[value])).shards[0].name for value in (1, 1, 2)]
    assert names[0] == names[1] != names[2]


def test_a_ratio_carries_the_spread_of_both_sides():
    slow = result(values=[6], spread=0.6, params={"method": "traced"})
    naive = result(values=[2], spread=0.8 / 3, params={"method": "naive"})
    [ratio] = ratios([slow], slow.params, [naive], naive.params)
    assert (ratio.metric, ratio.unit, ratio.values) == ("time_ratio", "x", [3])
    assert ratio.spread == pytest.approx(0.5)


@pytest.mark.parametrize("partner", [{"values": [0]}, {"values": []}, {"unit": "B"}])
def test_there_is_no_ratio_to_zero_to_nothing_or_to_another_unit(partner):
    assert not list(ratios([result()], {}, [result(**partner)], {}))


def test_the_largest_float_is_no_measurement():
    assert result(values=[1.797e308, 2]).values == [2]
