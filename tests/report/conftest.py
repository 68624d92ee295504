"""Reports, opened in a real browser."""

import os
import re
import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

import huim
from tests.analysis.support import GROCERIES
from tests.report.support import LAPTOP, show_on

REPORT = re.compile(r"file:.*/report\d+\.html")


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH; install Debian's")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def tab(browser):
    """Give the tab with scripts or the one without, and a list of its trouble. A new tab is slow to open."""

    @cache
    def of(runs_scripts):
        page, trouble = browser.new_page(offline=True, java_script_enabled=runs_scripts), []
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
        page.on("request", lambda one: REPORT.fullmatch(one.url) or trouble.append(one.url))
        return page, trouble

    return of


@pytest.fixture
def open_report(tab, tmp_path):
    """Open a result's report in place of the last. Any console message, error, dialog or request fails."""
    troubles = []

    def open_it(result, screen=LAPTOP, runs_scripts=True):
        path = tmp_path / f"report{len(troubles)}.html"
        result.write(path)
        page, trouble = tab(runs_scripts)
        troubles.append(trouble)
        show_on(page, screen)
        page.goto(path.as_uri())
        return page

    yield open_it
    seen = [message for trouble in troubles for message in trouble]
    for trouble in troubles:
        trouble.clear()
    assert seen == []


@pytest.fixture(scope="session")
def groceries():
    return huim.mine(GROCERIES)
