"""The report, in a real browser."""

import os
import shutil
import sys
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import huim
from tests.analysis.support import GROCERIES, answer
from tests.shared_data import FOLDER, needs_data

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    '<a href="x">link</a>',
    "</script><!--",
    "=1+1",
    "[bold]x",
    "$x^2$ &amp; {{ 1 }} %{x}",
    "\x1b[31mred",
]
SHOWN = [label.replace("\x1b", r"\x1b") for label in HOSTILE]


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
    path, trouble, context = tmp_path / "report.html", [], browser.new_context(offline=True)

    def open_it(result, width=1280):
        result.write(path)
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_it
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def groceries():
    return huim.mine(GROCERIES)


def ranks(page):
    return [int(text) for text in page.locator("tbody td:first-child").all_text_contents()]


def test_it_states_the_data_and_the_query_and_draws_three_plots(open_report, groceries):
    page = open_report(groceries)
    header = page.inner_text("header")
    for fact in ("groceries.csv", f"{len(groceries.transactions):,} baskets", "Unit Cost", "--max-length 4"):
        assert fact in header
    assert page.locator("#bars .point").count() == sum(row.length for row in groceries[:12])
    assert page.locator("#scatter .point").count() == len(groceries)
    assert page.locator("#network .point").count() > 10
    assert page.inner_text("tbody td:nth-child(3)") == f"{groceries[0].utility:,}"


def test_sorting_takes_in_every_row(open_report, groceries):
    page, frame = open_report(groceries), groceries.measures().with_row_index("rank", 1)
    for title, column in {"Baskets": "count", "Lift": "lift", "Per basket": "utility_per_basket"}.items():
        for descending in (True, False):
            page.get_by_role("button", name=title).click()
            assert (
                ranks(page)
                == frame.sort(column, "rank", descending=[descending, False])["rank"][:25].to_list()
            )
    page.click("#more")
    assert sorted(ranks(page)) == list(range(1, 101))


def test_search_and_the_item_filter(open_report, groceries):
    page = open_report(groceries)

    def having(*names):
        return [rank for rank, row in enumerate(groceries, 1) if set(names) <= set(row.names)][:25]

    page.fill("#search", "WINE bri")
    assert ranks(page) == having("Red Wine", "Brie") != []
    page.fill("#search", groceries[0].itemset[0])
    assert ranks(page) == having(groceries[0].names[0])
    page.fill("#search", "no such thing")
    assert ranks(page) == []
    page.fill("#search", "")
    page.select_option("#item", label="Pesto")
    assert ranks(page) == having("Pesto") != []
    page.locator("tbody button", has_text="Parmesan").first.click()
    assert ranks(page) == having("Parmesan")


def test_labels_stay_text(open_report):
    rows = [(f"<i>{n}", item) for n in range(12) for item in (HOSTILE[0], HOSTILE[1 + n % 7])]
    result = huim.mine(pl.DataFrame(rows, ["order", "item"], orient="row"), min_length=2)
    page = open_report(replace(result, transactions=replace(result.transactions, source=HOSTILE[1])))
    assert set(page.locator("tbody button").all_text_contents()) == set(SHOWN)
    names = page.text_content("#network").replace(" ", "")  # Long ones wrap.
    assert all(label.replace(" ", "") in names for label in SHOWN)
    assert all(label in page.text_content("#bars") for label in SHOWN)
    assert HOSTILE[0] in page.inner_text("header")
    point = page.locator("#scatter .point").first
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    assert HOSTILE[0] in page.text_content("#scatter .hovertext")
    assert page.locator("body img, body a").count() == 0


def test_a_large_result_shows_the_best_rows_and_says_so(open_report):
    result = huim.mine([{item: item + 1 for item in range(12)}] * 3, min_utility=1)
    page = open_report(result)
    assert "4,095 itemsets. This report shows the best 1,000." in page.inner_text("#found")
    assert page.inner_text("#status") == "Showing 25 of 1,000"


def test_a_long_itemset_is_folded(open_report):
    page = open_report(answer([dict.fromkeys(range(300), 1)] + [{0: -1}] * 999, [range(300)]), width=390)
    assert page.locator("tbody [data-item]:visible").count() == 6
    page.click("text=and 294 more")
    assert page.locator("tbody [data-item]:visible").count() == 300


def test_odd_answers(open_report, groceries):
    assert "Incomplete" in open_report(replace(groceries, complete=False)).inner_text("header")
    assert "0 itemsets" in open_report(huim.mine([], top_k=1)).inner_text("#found")
    losses = open_report(answer([{"a": -2, "b": 0}, {"a": -1}]))
    assert losses.locator("tbody td:nth-child(3)").all_text_contents() == ["0", "-2", "-3"]
    assert open_report(answer([{"a": 1}])).locator("#network").count() == 0


@needs_data
@pytest.mark.parametrize(
    ("name", "options", "flag"),
    [
        ("online_retail.csv.gz", {}, "--exclude DOT"),
        ("superstore.csv", {"top_k": 100}, "--item Sub-Category"),
    ],
)
def test_real_reports_give_the_flag_and_fit_a_phone(open_report, name, options, flag):
    page = open_report(huim.mine(FOLDER / "sales" / name, **options), width=390)
    assert flag in page.inner_text("header")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_same_plots_in_python(groceries):
    best = groceries[:3].measures()
    assert sum(groceries.plot.bars(rows=3).data[0].x) == pytest.approx(float(best["utility"].sum()))
    points = sorted(
        point for trace in groceries.plot.scatter().data for point in zip(trace.x, trace.y, strict=True)
    )
    assert points == sorted((row.count, float(row.utility)) for row in groceries)
    assert set(groceries.plot.network(items=len(groceries[0].names)).layout.yaxis.ticktext) == set(
        groceries[0].names
    )
    for name in ("bars", "scatter", "network"):
        assert not any(trace.x for trace in getattr(groceries[:0].plot, name)().data)


def test_a_missing_library_gets_the_install_command(groceries, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "plotly", None)
    for use in (groceries.plot.bars, lambda: groceries.write(tmp_path / "report.html")):
        with pytest.raises(huim.OutputError, match="pip install plotly"):
            use()
    assert list(tmp_path.iterdir()) == []
