import io
import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
import safetensors.numpy

from ghbench.outputs import save

pytestmark = pytest.mark.slow

X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def sides(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    return tmp_path / "a", tmp_path / "b"


def test_every_kind_of_file_and_every_difference(sides, compare):
    a, b = sides
    for name in ("same", "fortran", "shape", "dtype", "only-a"):
        np.save(a / name, X)
    safetensors.numpy.save_file({"y": X}, b / "same.safetensors")
    np.save(b / "fortran", np.asfortranarray(X).astype(">f4"))
    np.save(b / "shape", X.T)
    np.save(b / "dtype", X.astype(np.float16))
    np.save(b / "only-b", X)
    np.savez_compressed(a / "grads", y=X, dx=X, dw=X, empty=X[:0])
    save(b / "grads.safetensors", {"y": X + 1, "dx": X * 2, "empty": X[:0]})

    assert compare(expect=1) == {
        **{"same": "pass", "fortran": "pass", "shape": "shape-differs", "dtype": "dtype-differs"},
        **{"only-a": "missing-candidate", "only-b": "missing-reference", "grads": "mismatch"},
    }
    assert {each["name"]: each["message"] for each in compare.cases["grads"]["tensors"]} == {
        "y": "6 of 6 (100.0%) differ",
        "dx": "5 of 6 (83.3%) differ",
        "dw": "the candidate does not have it",
        "empty": "",
    }
    assert "5 at [1, 2]: 5.0 became 10.0" in compare.done.stdout


def test_what_the_helper_writes_is_safetensors(tmp_path):
    save(
        tmp_path / "x",
        {"y": [X.T, None, 3], "z": np.complex128(1 + 2j), "no": np.zeros((0, 2), bool)},
    )
    loaded = safetensors.numpy.load_file(tmp_path / "x")
    assert {name: array.tolist() for name, array in loaded.items()} == {
        "y[0]": X.T.tolist(),
        "y[2]": 3,
        "z": [1, 2],
        "no": [],
    }


def npy(array, **options):
    np.save(file := io.BytesIO(), array, **options)
    return file.getvalue()


def huge_safetensors():
    header = json.dumps({"x": {"dtype": "F32", "shape": [10**12], "data_offsets": [0, 4 * 10**12]}})
    return len(header).to_bytes(8, "little") + header.encode()


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".npy", npy(X)[:-3], "cut off"),
        (".npy", npy(np.array([{}], object), allow_pickle=True), "never unpickled"),
        (".npy", npy(np.array(["text"])), "no number"),
        (".npy", pickle.dumps(X), "damaged or foreign"),
        (".pt", pickle.dumps(X), "a pickle"),
        (".npz", b"PK\3\4 cut", "damaged or foreign"),
        (".safetensors", b"", "cut off"),
        (".safetensors", b"<html>Not found</html>", "no safetensors file"),
        (".safetensors", huge_safetensors(), "claims 4,000,000,000,000 bytes"),
        (".safetensors", b"\2\0\0\0\0\0\0\0[]", "damaged or foreign"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_that_cases_error(sides, compare, suffix, content, cause):
    for side in sides:
        np.save(side / "good", X)
    np.save(sides[0] / "bad", X)
    (sides[1] / f"bad{suffix}").write_bytes(content)
    assert compare(expect=1) == {"bad": "error", "good": "pass"}
    assert f"the candidate's bad{suffix}: " in compare.cases["bad"]["message"]
    assert cause in compare.cases["bad"]["message"]


def test_nothing_compared_is_a_failure(sides, compare):
    assert compare(expect=1) == {}
    assert "Nothing was compared" in compare.done.stdout


def test_tolerances_by_case_output_and_dtype_and_known_failures(sides, compare, tmp_path):
    for name in ("mm[1]", "mm[2]", "add", "fixed"):
        np.savez(sides[0] / name, y=X, dx=X)
        np.savez(sides[1] / name, y=X * np.float32(1 if name == "fixed" else 1.01), dx=X)
    (tmp_path / "t.yml").write_text(
        "- {case: 'mm[*', output: y, dtype: float*, rtol: 2e-2}\n- {case: 'mm[2]', bitwise: true}"
    )
    (tmp_path / "known").write_text("# cases\nmm[2]  # bug 1\nad*\t# bug 2\nfixed # bug 3\n")
    assert set(compare("--rtol", "0.02", expect=0).values()) == {"pass"}

    reports = ["--junit", "j.xml", "--figure", "f.svg"]
    statuses = compare("--tolerances", "t.yml", "--known-failures", "known", *reports, expect=0)

    assert statuses == {"mm[1]": "pass", "mm[2]": "mismatch", "add": "mismatch", "fixed": "pass"}
    assert (compare.cases["add"]["known"], compare.json["now_passing"]) == ("bug 2", ["fixed"])
    suite = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["4", "0", "2"]
    assert ">mm<" in (tmp_path / "f.svg").read_text()


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        (
            "--tolerances",
            "- case: a\n  rtoll: 1",
            "file:2: [0].rtoll: unknown key. Did you mean 'rtol'?",
        ),
        ("--tolerances", "- {dtype: flaot32}", "Did you mean 'float32'?"),
        ("--known-failures", "\nmatmul", "file:2: give its reason"),
    ],
)
def test_a_mistake_in_a_rule_names_its_line(sides, ghbench, tmp_path, option, text, message):
    (tmp_path / "file").write_text(text)
    assert message in ghbench("outputs", "compare", "a", "b", option, "file", expect=2).stderr
