import html
import re

import markdown as mkdocs_markdown
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghbench.report.blocks import Bullets, Code, Folded, Heading, Paragraph, Table
from ghbench.report.markdown import render

ODD = [
    "a|b",
    "<script>alert(1)</script>",
    "[link](https://example.invalid)",
    "![image](x)",
    "`code` **bold** _slanted_ ~~gone~~",
    "1. first",
    "- dash",
    "# heading",
    "&amp; $x$ {: .class}",
    "größe 日本 $(id)",
]


def as_html(blocks):
    return mkdocs_markdown.markdown(render(blocks), extensions=["extra"])


def seen(fragment):
    return html.unescape(fragment).replace("\u200b", "")


@pytest.mark.parametrize("text", ODD)
def test_text_stays_text_in_every_block(text):
    page = as_html([Heading(text), Paragraph(text), Bullets([text]), Table(["name"], [[text]])])

    for tag in ("h3", "p", "li", "td"):
        assert [seen(found) for found in re.findall(f"<{tag}>(.*)</{tag}>", page)] == [text]


@given(st.text(st.sampled_from("ab1 |<>[]()*_`\\&#!:-.~"), min_size=1))
def test_no_text_makes_a_tag(text):
    tags = set(re.findall(r"<(\w+)", as_html([Table(["name"], [[text]])])))
    assert tags == {"table", "thead", "tbody", "tr", "th", "td"}


@pytest.mark.parametrize("text", ["@octocat", "#12", "GH-12", ":tada:"])
def test_github_finds_no_mention_reference_or_emoji(text):
    assert text not in html.unescape(render([Paragraph(text)]))


def test_a_log_cannot_close_its_fence():
    assert as_html([Code("```\n<b>x</b>\n````")]).count("<pre>") == 1
    assert "<b>" not in as_html([Code("```\n<b>x</b>\n````")])


def test_a_limit_drops_folded_rows_first_and_says_where_they_are():
    rows = [[f"series {number}"] for number in range(5000)]
    blocks = [Table(["worst"], rows[:50]), Folded("The rest", [Table(["other"], rows[50:])])]

    text = render(blocks, 4000, "See the artifact.")

    assert len(text.encode()) <= 4000
    assert "| series 49 |" in text
    assert "more did not fit. See the artifact." in text
