"""Reports, opened in a real browser."""

import itertools
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import huim
from tests.analysis.support import GROCERIES
from tests.report.support import LAPTOP


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH; install Debian's")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a result's report. The test fails on any console message, error, dialog or request."""
    numbers, trouble, contexts = itertools.count(), [], []

    def open_it(result, screen=LAPTOP, **settings):
        path = tmp_path / f"report{next(numbers)}.html"
        result.write(path)
        contexts.append(browser.new_context(offline=True, viewport=screen, **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_it
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture(scope="session")
def groceries():
    return huim.mine(GROCERIES)
