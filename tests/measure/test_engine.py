import pytest
from rig.engine import Engine as StandIn

from ghbench.measure.runners.engine import Engine


@pytest.mark.parametrize(
    ("refusal", "left"),
    [("removal of container c is already in progress", []), ("device or resource busy", ["c"])],
)
def test_only_a_removal_that_is_in_progress_is_waited_for(tmp_path, refusal, left):
    docker, engine = StandIn(tmp_path), Engine(str(tmp_path / "docker"))
    engine.ask("run", "--rm", "--name", "c")
    docker.refuse_to_remove(refusal)
    assert (engine.remove("c"), docker.containers) == (not left, left)
