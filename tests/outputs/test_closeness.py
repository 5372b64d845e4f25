import io

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from ghbench.outputs import closeness as module
from ghbench.outputs.closeness import Tolerance, closeness
from ghbench.outputs.tensor_files import Tensor


def compared(reference, candidate, atol=0.0, rtol=0.0, bitwise=False):
    def tensor(array):
        return Tensor(array.dtype, array.shape, lambda: io.BytesIO(array.tobytes()))

    tensors = (tensor(np.asarray(each)) for each in (reference, candidate))
    return closeness(*tensors, Tolerance(atol, rtol, bitwise))


@settings(max_examples=300)
@given(
    data=st.data(),
    dtype=st.sampled_from([np.float16, np.float32, np.float64, ml_dtypes.bfloat16, np.complex64]),
    shape=arrays.array_shapes(min_dims=0, min_side=0, max_side=4),
    atol=st.sampled_from([0, 1e-6, 0.5]),
    rtol=st.sampled_from([0, 1e-3, 0.25]),
)
def test_it_agrees_with_numpys_isclose(data, dtype, shape, atol, rtol):
    base = data.draw(arrays.arrays(np.float64, shape, elements=st.floats(width=32)))
    nudges = st.sampled_from([1, 1.001, 0.9995, 1.25, 0.75, -1, 0, np.nan])
    factors = data.draw(arrays.arrays(np.float64, shape, elements=nudges))
    with np.errstate(all="ignore"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "CHUNK", 5)
        reference, candidate = base.astype(dtype), np.asarray(base * factors).astype(dtype)
        wide = [
            each.astype(np.complex128 if dtype is np.complex64 else np.float64)
            for each in (candidate, reference)
        ]
        wrong = np.size(base) - np.isclose(*wide, rtol, atol, equal_nan=True).sum()
        found = compared(reference, candidate, atol, rtol)
        assert found.mismatched == wrong
        if found.passing_atol:
            assert not compared(reference, candidate, found.passing_atol, rtol).mismatched
        if found.passing_rtol:
            assert not compared(reference, candidate, atol, found.passing_rtol).mismatched


def test_a_mismatch_has_its_count_extremes_and_the_tolerance_that_would_pass():
    reference = np.ones((3, 50_000), np.float32)
    reference[2, 7], candidate = 100, reference.copy()
    candidate[2, 7], candidate[1, 40_000] = 102, 1.5
    found = compared(reference, candidate, atol=0.125)
    assert (found.mismatched, found.share) == (2, 2 / 150_000)
    assert dict(found.largest_absolute) == {
        "error": 2,
        "index": [2, 7],
        "reference": "100.0",
        "candidate": "102.0",
    }
    assert (found.largest_relative.error, found.largest_relative.index) == (0.5, [1, 40_000])
    assert (found.passing_atol, found.passing_rtol, found.error_to_tolerance) == (2.1, 0.38, 16)


@pytest.mark.parametrize(
    ("reference", "candidate", "error"),
    [
        (np.int64(2**62), np.int64(2**62 + 1), 1),
        (np.uint64(2**64 - 1), np.uint64(2**64 - 2), 1),
        (np.int8(-128), np.int8(127), 255),
        (np.int64(-(2**63)), np.int64(2**63 - 1), 2**64),
        (True, False, 1),
    ],
)
def test_integers_are_exact_whatever_the_tolerance(reference, candidate, error):
    found = compared(reference, candidate, atol=1e30)
    assert (found.mismatched, found.largest_absolute.error) == (1, error)


def test_float64_loses_nothing():
    assert compared(1.0, 1 + 1e-12, rtol=1e-13).mismatched == 1
    assert compared(1e300, 1.0001e300, rtol=1e-3).mismatched == 0


def test_infinity_and_nan_must_match_in_place_and_sign():
    found = compared(
        [np.inf, -np.inf, np.nan, np.nan, 1], [np.inf, np.inf, np.nan, 1, np.inf], 1e9, 1e9
    )
    assert (found.mismatched, found.non_finite, found.passing_atol) == (3, 3, None)


def test_bitwise_tells_the_zeros_apart():
    assert [compared(0.0, -0.0, bitwise=strict).mismatched for strict in (False, True)] == [0, 1]
