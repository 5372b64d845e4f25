import pytest
from git_remotes import working_repository
from history_runs import in_trunk, run, values_of

from ghbench.errors import BadInput
from ghbench.files import read_tree
from ghbench.git.branch import RemoteBranch
from ghbench.git.remote import Remote
from ghbench.history.history import open_history

DAMAGE = {
    "emptied": lambda content: b"",
    "cut in the first line": lambda content: content[:40],
    "cut after the first line": lambda content: content.splitlines()[0],
    "cut in the second line": lambda content: content[:-5],
    "binary": lambda content: b"\xff\0\n\xfe",
    "other JSON": lambda content: b"[]\n{}\n",
    "a value too many": lambda content: content.replace(b'"values":[', b'"values":[1,'),
    "no date": lambda content: content.replace(b"run_date", b"other"),
    "a layout elsewhere": lambda content: content.replace(b"layouts/", b"../"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_run_is_named_and_kept_while_the_others_open(history, folder, damage):
    history.record(in_trunk(run(1), run(2)))
    victim = max(folder.glob("trunk/*/*/*"))
    victim.write_bytes(damaged := damage(victim.read_bytes()))

    assert values_of(history.trends()) == {"a": [1]}
    assert history.latest().run_id == "1"
    [sentence] = history.damaged
    assert victim.name in sentence
    assert sentence in open_history(folder).baseline(run(3), lambda: None).notes
    with pytest.raises(BadInput, match=f"{victim.name}.*Restore"):
        history.record(in_trunk(run(2, {"b": 1}, shard={"name": "other"})))
    assert history.record(in_trunk(run(3))).shards == 1
    assert victim.read_bytes() == damaged


@pytest.mark.parametrize("kind", ["layouts", "environments"])
def test_a_damaged_shared_file_is_named_once_and_restored_by_a_run_that_has_it(folder, kind):
    open_history(folder).record(in_trunk(run(1), run(2)))
    [victim] = (folder / kind).iterdir()
    victim.write_text('{"benchmark":"b","metric":"time"}\n')
    history = open_history(folder)
    assert history.latest() is None
    [sentence] = history.damaged
    assert victim.name in sentence
    history.record(in_trunk(run(3)))
    assert (values_of(history.trends()), history.latest()) == ({"a": [1, 2, 3]}, run(3))


def test_converted_line_ends_are_no_damage(history, folder):
    history.record(in_trunk(run(1)))
    for path, content in read_tree(folder).items():
        (folder / path).write_bytes(content.replace(b"\n", b"\r\n"))
    assert open_history(folder).latest() == run(1)


@pytest.mark.parametrize(
    ("marker", "complaint"),
    [
        ('{"form', "ghbench-history.json in .* is damaged"),
        ('{"format": 2, "ghbench": "3.1.0"}', "Install ghbench 3.1.0 or newer"),
    ],
)
def test_an_unreadable_marker_stops_reading_and_writing(history, folder, marker, complaint):
    history.record(in_trunk(run(1)))
    (folder / "ghbench-history.json").write_text(marker)
    before = read_tree(folder)
    with pytest.raises(BadInput, match=complaint):
        open_history(folder)
    with pytest.raises(BadInput, match=complaint):
        history.record(in_trunk(run(2)))
    assert read_tree(folder) == before


def test_what_is_no_history_is_refused(tmp_path):
    work = working_repository(tmp_path / "work")
    with RemoteBranch(Remote(str(work)), "main") as branch:
        for place in (work, branch):
            with pytest.raises(BadInput, match="not a ghbench history: it holds file"):
                open_history(place)
    with pytest.raises(BadInput, match="is a file"):
        open_history(work / "file")
