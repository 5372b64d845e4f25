"""The page and the site that `ghbench publish` leaves on disk."""

import pytest

pytestmark = pytest.mark.slow


def test_a_project_gets_the_page_in_its_docs_and_keeps_its_config(team):
    config = "site_name: !ENV [NAME, Tracer]\ndocs_dir: manual\nnav: [index.md]\n"
    (team.checkout / "mkdocs.yml").write_text(config)
    (team.checkout / "docs").rename(team.checkout / "manual")
    (team.checkout / "public").mkdir()
    (team.checkout / "public/CNAME").write_text("docs.example.com")
    team.record(1)
    assert "add its index.md to nav" in team.publish("--site-dir", "public")
    assert (team.checkout / "mkdocs.yml").read_text() == config
    assert (team.checkout / "manual/benchmarks/results.csv").exists()
    assert "1111111" in (team.checkout / "public/benchmarks/index.html").read_text()
    assert (team.checkout / "public/CNAME").exists()


def test_a_failed_case_is_on_the_page_even_if_its_figure_cannot_be_drawn(team):
    failed = {"benchmark": "decode", "status": "failed", "message": "out of memory"}
    team.record(1, cases=[failed])
    team.publish("--metric", "throughput")
    assert "out of memory" in (team.checkout / "docs/benchmarks/index.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "tme"], "Did you mean 'time'"),
        (["--site-dir", "docs/site"], "inside the docs"),
        (["--docs-dir", "docs"], "holds index.md, which ghbench did not write"),
        (["--deploy", "--deploy-dir", "../up"], "must be a folder of the branch"),
        (["--history", "absent"], "ghbench record"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(team, arguments, message):
    team.record(1)
    assert message in team.publish(*arguments, expect=2)
    assert list((team.checkout / "docs").iterdir()) == [team.checkout / "docs/index.md"]
    assert (team.checkout / "docs/index.md").read_text() == "# Home\n"
