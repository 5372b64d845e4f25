"""Chromium, in pages that fail their test on any error and on any request to another place."""

import contextlib
import re
import shutil

import pytest


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@contextlib.contextmanager
def watched_page(browser, **settings):
    """`page.requested` has the URLs that it asked for. Other hosts get an empty page from here."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 1400}} | settings)
    context.route(
        re.compile("^https:"), lambda route: route.fulfill(body="", content_type="text/html")
    )
    page, faults = context.new_page(), []
    page.set_default_timeout(20_000)
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
    with contextlib.closing(context):
        yield page
    assert not faults
    assert all(url.startswith(("file:", "http://127.0.0.1:", "blob:")) for url in page.requested)
