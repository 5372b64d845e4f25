"""What was released stays. bin/generate adds to interface.txt, and never takes from it."""

import inspect

import ghbench.outputs
import ghbench.stats
from generate import SNAPSHOT, manifests
from generate.interface import interface


def test_no_input_output_flag_or_suite_key_has_gone_or_changed_its_default():
    released = set(SNAPSHOT.read_text("utf-8").splitlines())
    assert "action . input fail-on = error" in released
    assert released - interface(manifests()) == set()


def test_the_public_functions_take_their_released_arguments():
    for function, names in {
        ghbench.load: ["path"],
        ghbench.stats.judge: ["history", "new", "better"],
        ghbench.stats.change_points: ["values"],
        ghbench.outputs.save: ["path", "outputs"],
    }.items():
        signature = inspect.signature(function)
        assert list(signature.bind(**dict.fromkeys(names)).arguments) == names
