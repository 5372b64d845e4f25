"""Each view of the dashboard, in Chromium."""

import re
from xml.etree import ElementTree

import pytest
import story
from history_runs import START, run, sha
from playwright.sync_api import expect
from rig.browser import watched_page
from support import result

from ghbench.history.editing import add_note
from ghbench.history.history import open_history
from ghbench.history.notes import AcceptanceNote

pytestmark = pytest.mark.slow


def zoomed(first, last):
    return re.compile(f"since={sha(first)[:7]}&until={sha(last)[:7]}$")


def test_the_overview_has_failures_then_events_then_benchmarks(page, visit):
    visit()
    state, driver, commit = (page.locator(".card").nth(n) for n in range(3))
    expect(state).to_contain_text("mixtral: out of memory")
    expect(driver).to_contain_text("driver 570.86 → 580.65")
    expect(commit).to_contain_text(re.compile("6 regressed.*Change <img src=x"))
    expect(commit).not_to_contain_text("driver")
    between = f"{story.REPOSITORY}/compare/{sha(29)}...{sha(30)}"
    expect(commit.locator(".commit a")).to_have_attribute("href", between)
    names = page.locator(".benchmark a")
    expect(names).to_have_text([story.ODD_NAME, "gemm", "llama", "old-kernel"])
    assert not [url for url in page.requested if re.search(r"uplot|series/|runs|\.svg", url)]

    page.get_by_role("searchbox").fill("STOPPED")
    page.reload()
    expect(names).to_have_text(["old-kernel"])
    expect(page.locator(".benchmark .tag")).to_have_text("stopped")


def test_the_largest_regression_leads_to_its_series_and_back(page, visit, downloaded_rows):
    visit()
    page.get_by_role("link", name="Largest regressions").click()
    expect(page.locator(".event")).to_have_count(1)
    page.get_by_role("link", name="All 6 series").click()
    changes = [float(row["change"]) for row in downloaded_rows()]
    assert changes == pytest.approx([-0.2] * 6, abs=0.01)
    page.get_by_role("link", name="llama concurrency=8").first.click()
    expect(page.locator(".legend .label")).to_contain_text(["nvidia-h100", "nvidia-h200"])
    page.go_back()
    expect(page.locator(".event tbody tr")).to_have_count(6)


def test_filters_narrow_a_benchmark_and_stay_in_its_url(page, visit, downloaded_rows):
    visit("?view=benchmark&benchmark=llama")
    expect(page.locator(".chart canvas")).to_have_count(3)
    expect(page.get_by_role("img", name="throughput over concurrency")).to_be_visible()
    page.get_by_label("testbed").select_option("nvidia-h200")
    page.get_by_label("concurrency", exact=True).select_option("64")
    page.reload()
    expect(page.locator(".legend .number")).to_have_text([re.compile(r"1,2\d\d ± [\d.]+ tok/s")])
    rows = downloaded_rows()
    wanted = [story.trunk_run(number).results[-2].value for number in range(story.RUNS)]
    assert [float(row["value"]) for row in rows] == pytest.approx(wanted, rel=1e-4)
    assert rows[30]["commit_sha"] == sha(30)
    page.go_back()
    expect(page.get_by_label("concurrency", exact=True)).to_have_value("")


def test_the_keyboard_finds_the_marks_and_opens_a_commit(page, visit):
    visit("?view=benchmark&benchmark=gemm&from=50&to=56")
    chart, caption = page.locator(".canvas"), page.locator("figcaption")
    chart.press("ArrowLeft")
    expect(caption).to_contain_text("Change 56")
    chart.press("ArrowLeft")
    expect(caption).to_contain_text(re.compile("Change 55.*improved, −10.*570.86 → 580.65"))
    with page.context.expect_page() as opened:
        chart.press("Enter")
    opened.value.wait_for_url(f"{story.REPOSITORY}/commit/{sha(55)}")
    for _ in range(story.DISTURBED_AT - 55):
        chart.press("ArrowRight")
    expect(caption).to_contain_text("disturbed by thermal throttling")
    expect(page).to_have_url(zoomed(64, 70))
    chart.press("+")
    expect(page).to_have_url(zoomed(67, 70))
    chart.press("Escape")
    expect(page).to_have_url(re.compile("gemm$"))


def test_a_drag_zooms_and_a_click_opens_the_commit_under_it(page, visit):
    visit("?view=benchmark&benchmark=gemm")
    area = page.locator(".u-over").bounding_box()
    left, middle, y = area["x"] + 2, area["x"] + area["width"] / 2, area["y"] + 50
    page.mouse.move(middle + 5, y)
    page.mouse.down()
    page.mouse.move(left, y, steps=5)
    page.mouse.up()
    expect(page).to_have_url(zoomed(0, 40))
    assert len(page.context.pages) == 1
    with page.context.expect_page() as opened:
        page.locator(".u-over").click()
    opened.value.wait_for_url(f"{story.REPOSITORY}/commit/{sha(20)}")


def test_any_two_runs_compare_by_size_with_their_environments(page, visit):
    visit(f"?view=compare&old={sha(35)[:7]}")
    environment, series = page.locator("table.rows").nth(0), page.locator("table.rows").nth(1)
    expect(environment.locator("td")).to_have_text(["driver", "570.86", "580.65"])
    expect(series.locator("tbody tr").first).to_contain_text(re.compile(r"gemm.*−(9|10)\.\d%"))
    expect(series).to_contain_text("only in old")
    page.get_by_label("New").fill("102")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"llama.*\+(99|10\d)\.\d%"))
    assert f"old={sha(35)[:12]}&new=102" in page.url
    expect(page.get_by_label("New")).to_be_focused()
    visit("?view=compare&old=absent")
    expect(page.get_by_role("alert")).to_contain_text("no stored run or commit “absent”")
    page.get_by_role("link", name="let the page choose").click()
    expect(page).to_have_title(re.compile(f"^Compare {sha(78)[:7]}…{sha(79)[:7]}"))


def test_pull_requests_have_totals_and_a_graph_over_their_commits(page, visit, downloaded_rows):
    visit("?view=prs")
    totals = [r"#8.*Not judged.*throughput \+(99|10\d)", r"#7.*Failed: 3 regressions.* −(19|20)"]
    expect(page.locator(".rows tbody tr")).to_contain_text([re.compile(each) for each in totals])
    page.get_by_role("link", name="#7").click()
    expect(page.locator(".legend .label")).to_have_text(["throughput"])
    assert [row["verdict"] for row in downloaded_rows()][:3] == ["regressed"] * 3
    page.locator(".canvas").press("Home")
    page.locator(".canvas").press("Enter")
    expect(page.locator("section")).to_contain_text(re.compile("Proposal 100.*Passed.*3 unchanged"))
    page.get_by_label("Commit", exact=True).press("ArrowUp")
    expect(page.locator(".card")).to_contain_text("3 regressions")
    expect(page.get_by_label("Commit", exact=True)).to_be_focused()


def test_a_name_that_is_markup_or_a_formula_stays_text(page, visit, downloaded_rows, told):
    visit()
    page.get_by_role("link", name=story.ODD_NAME).click()
    expect(page.get_by_role("heading", name=story.ODD_NAME)).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("<b>==1+1")
    assert downloaded_rows()[0]["benchmark"] == story.ODD_NAME
    badge = page.get_by_role("link", name="badge").get_attribute("href").rpartition("/")[2]
    folder = told / "my site/dashboard/badges"
    assert ElementTree.parse(folder / badge).getroot()[0].text.startswith(story.ODD_NAME)
    assert "1 case failed" in (folder / "status.svg").read_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_view_is_wider_than_a_phone(browser, told, scheme):
    phone = {"viewport": {"width": 360, "height": 1500}, "has_touch": True, "color_scheme": scheme}
    with watched_page(browser, **phone) as page:
        for view in ["overview", "events", "compare", "prs", "pr&number=7", "latest"]:
            page.goto(f"{(told / 'my site/index.html').as_uri()}?view={view}")
            expect(page.locator("nav a[aria-current]")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == 360, view
        page.goto(f"{(told / 'my site/index.html').as_uri()}?view=benchmark&benchmark=gemm")
        page.locator(".u-over").tap()
        expect(page.locator("figcaption .commit a")).to_be_visible()
        assert len(page.context.pages) == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_finger_zooms_and_back_undoes_it(browser, told):
    with watched_page(browser, viewport={"width": 360, "height": 900}, has_touch=True) as page:
        page.goto(f"{(told / 'my site/index.html').as_uri()}?view=benchmark&benchmark=gemm")
        area, screen = page.locator(".u-over").bounding_box(), page.context.new_cdp_session(page)
        for kind, share in [("Start", 0.2), ("Move", 0.4), ("Move", 0.6), ("End", None)]:
            points = (
                [{"x": area["x"] + share * area["width"], "y": area["y"] + 50}] if share else []
            )
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        expect(page).to_have_url(re.compile("since=.*until="))
        page.go_back()
        expect(page).to_have_url(re.compile("gemm$"))


def test_a_zoom_keeps_its_commits_when_runs_are_excluded(page, ghbench, publish, downloaded_rows):
    publish(*map(story.trunk_run, range(12)))
    for number in (2, 5):
        ghbench("history", "exclude", number, "--reason=hot", "--history=history")
    publish(query=f"?view=benchmark&benchmark=gemm&since={sha(5)[:7]}&until={sha(8)[:7]}")
    assert [row["run_id"] for row in downloaded_rows()] == ["6", "7", "8"]


def test_a_culprit_an_accepted_step_and_the_noise_are_shown(page, publish, tmp_path):
    history = story.tell(tmp_path / "history")
    publish(query="?view=events")
    page.locator(".event summary").last.click()
    expect(page.locator("pre").last).to_contain_text(f"bisect {sha(29)[:12]} {sha(30)[:12]}")
    story.add_notes(history)
    publish(query="?view=events")
    expect(page.locator(".event")).to_contain_text(["Accepted: the new driver", "Culprit"])
    expect(page.locator(".culprit")).to_contain_text(f"{sha(30)[:7]} · Ada · −20.0%")
    expect(page.locator(".culprit")).to_contain_text(
        "of llama concurrency=8 throughput (nvidia-h100)"
    )
    expect(page.locator(".event").last.locator("pre")).to_contain_text("ghbench bisect")
    page.get_by_role("link", name="gemm").click()
    expect(page.locator(".legend")).to_contain_text(re.compile(r"0\.\d+% between runs, 1.2% betw"))
    expect(page.locator("figcaption")).to_contain_text("accepted: the new driver")


def test_the_worst_regression_is_first_even_if_provisional(page, publish):
    def results(number):
        yield result("ungated", [1 if number < 10 else 50], gate=False)
        yield result("slight", [1 if number < 15 else 1.1])
        yield result("negative", [-4 if number < 20 else -2], metric="loss", unit="")
        yield result("errors", [0 if number < 25 else 7], metric="errors", unit="")
        yield result("recent", [1 + number % 2 / 1000 if number < 38 else 1.5])

    runs = [run(number, results=list(results(number))) for number in range(40)]
    publish(*runs, query="?view=events&order=regressed")
    order = [
        "errors.*from 0 worse",
        r"negative.*\+50",
        "provisional.*recent",
        "slight",
        "not gated",
    ]
    expect(page.locator(".event")).to_contain_text(list(map(re.compile, order)))


def test_a_search_takes_a_whole_value_and_a_series_long_gone_folds_away(page, publish):
    def results(day):
        yield from (result(f"load-{c}", params={"c": c}) for c in (1, 16))
        yield from [result("deleted")] * (day < 3)

    publish(*(run(24 * day, results=list(results(day))) for day in range(30)))
    expect(page.get_by_role("link", name="deleted")).to_be_hidden()
    page.get_by_role("searchbox").fill("c=1")
    expect(page.locator(".benchmark a")).to_have_text(["load-1"])
    page.go_back()
    page.get_by_text("1 series that stopped long ago").click()
    page.get_by_role("link", name="deleted").click()
    expect(page.locator(".chart canvas")).to_be_visible()


@pytest.mark.parametrize("query", ["", "?view=events&order=regressed"])
def test_a_card_shows_its_open_row_before_the_accepted_ones(page, publish, tmp_path, query):
    sizes = dict.fromkeys("abcde", 2) | {"open": 1.2}
    runs = [
        run(n, results=[result(name, [size if n >= 15 else 1]) for name, size in sizes.items()])
        for n in range(30)
    ]
    series = [each.series_fields() for each in runs[0].results[:5]]
    note = AcceptanceNote(date=START, commit=sha(15), series=series, reason="fp32")
    add_note(open_history(tmp_path / "history"), note)
    publish(*runs, query=query)
    expect(page.locator(".event.bad")).to_contain_text("Accepted for 5 of 6 series: fp32")
    expect(page.locator(".event tbody tr").first).to_contain_text("open")
    expect(page.locator(".event summary")).to_contain_text("the culprit of open time")


def test_a_comparison_is_by_size_and_back_returns_to_its_rows(page, publish, downloaded_rows):
    def results(number):
        yield from (result(f"gated-{n}", [1 + number / 1000]) for n in range(230))
        yield result("ungated", [1 + 2 * number], gate=False)

    publish(*(run(n, results=list(results(n))) for n in range(2)), query="?view=compare")
    rows = page.locator(".rows tbody tr")
    expect(rows.first).to_contain_text(re.compile(r"ungated.*not gated.*\+200"))
    assert {(row["old_commit"], row["new_commit"]) for row in downloaded_rows()} == {
        (sha(0), sha(1))
    }
    page.get_by_role("button", name="Show more").click()
    rows.last.get_by_role("link").click()
    expect(page.locator(".legend")).to_be_visible()
    page.go_back()
    expect(rows).to_have_count(231)
    expect(rows.last).to_be_in_viewport()


def test_the_start_of_two_commits_is_not_guessed(page, publish):
    commits = [f"abcdef0{digit}" * 5 for digit in "12"]
    runs = [run(n + 1, commit_sha=commit) for n, commit in enumerate([*commits, sha(3)])]
    publish(*runs, query="?view=compare&old=abcdef0")
    expect(page.get_by_role("alert")).to_contain_text("is the start of 2 commits")
    page.get_by_role("link", name=commits[0][:12]).click()
    expect(page.locator(".rows tbody tr")).to_contain_text("+200")


def test_the_way_to_a_caption_s_link_leaves_the_caption_alone(page, visit):
    visit("?view=benchmark&benchmark=gemm&from=50&to=60")
    page.locator(".u-over").hover()
    link = page.get_by_role("link", name="its event")
    target = link.bounding_box()
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # or a busy machine makes the mouse rest on its way
    page.mouse.move(target["x"] + 5, target["y"] + 5, steps=8)
    page.clock.run_for(1000)
    page.clock.resume()
    expect(page.locator("figcaption")).to_contain_text("Change 55")
    link.click()
    expect(page.locator(".event")).to_contain_text("driver 570.86")


def test_a_tab_that_outlived_its_build_says_so_in_a_view_and_in_a_download(page, ghbench, publish):
    publish(*map(story.trunk_run, range(4)), query="?view=benchmark&benchmark=gemm")
    expect(page.locator(".legend")).to_be_visible()
    ghbench("history", "exclude", "0", "--reason=hot", "--history=history")
    ghbench("publish", "--history=history", "--site-dir=site")
    page.get_by_role("button", name="Download CSV").click()
    expect(page.get_by_role("alert")).to_contain_text("The site has been updated")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("section > [role=alert]")).to_contain_text("The site has been updated")
    page.reload()
    expect(page.locator("tbody tr").first).to_be_visible()


def test_the_last_runs_of_a_benchmark_are_those_that_measured_it(page, publish):
    runs = [run(n, {"a": 1} | ({"retired": 1} if n < 120 and n % 2 else {})) for n in range(180)]
    publish(*runs, query="?view=benchmark&benchmark=retired")
    page.get_by_role("button", name="Last 50").click()
    expect(page).to_have_url(zoomed(21, 119))
