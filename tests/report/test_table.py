"""Searching, sorting, downloading, copying and printing the rows."""

import re

import polars as pl
import pytest

import huim
from tests.analysis.support import answer
from tests.report.support import A4, PHONE, downloaded, layout_faults, ranks, show_on

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    '<a href="x">link</a>',
    "</script><!--",
    "=1+1",
    '@SUM(1), 12" £',
    "$x^2$ &amp; {{ 1 }} %{x}",
    "\x1b[31mred",
]
SHOWN = [label.replace("\x1b", r"\x1b") for label in HOSTILE]


def having(result, *names):
    return [rank for rank, row in enumerate(result, 1) if set(names) <= set(row.names)]


def focus(page):
    return page.evaluate("document.activeElement.checkVisibility() && document.activeElement.tagName")


def test_sorting_takes_in_every_row(open_report, groceries):
    page, frame = open_report(groceries), groceries.measures().with_row_index("rank", 1)
    columns = {"Baskets": "count", "Times chance": "adjusted_lift", "Per basket": "utility_per_basket"}
    for title, column in columns.items():
        for descending in (True, False):
            page.get_by_role("button", name=title).click()
            assert (
                ranks(page)
                == frame.sort(column, "rank", descending=[descending, False])["rank"][:25].to_list()
            )
    page.click("#more")
    assert sorted(ranks(page)) == list(range(1, 101))


def test_search(open_report, groceries):
    page, both = open_report(groceries), having(groceries, "Red Wine", "Brie")
    for typed in ("WINE bri", "wine and brie", " brie,,wine, ", "wine + brie", "wine, brie"):
        page.fill("#search", typed)
        assert ranks(page) == both != []
    assert page.inner_text("#status") == f"{len(both)} of 100 combinations with “wine” and “brie”"
    page.fill("#search", groceries[0].itemset[0])
    assert ranks(page) == having(groceries, groceries[0].names[0])[:25]
    page.fill("#search", "no such thing")
    assert ranks(page) == []
    assert page.inner_text("#status") == "This report has no combination with “no such thing”"
    page.click("#clear")
    assert (ranks(page), page.input_value("#search")) == (list(range(1, 26)), "")


def test_a_term_is_one_item_and_a_click_is_just_that_item(open_report):
    baskets = [
        {"Crème, red wine": 9, "Milk": 9},
        {"Red onion": 5, "White wine": 5},
        {"Milk bar": 1, "Tea": 1},
    ]
    page = open_report(answer(baskets, [list(basket) for basket in baskets]))
    for typed, rows in {
        "red wine": [1],
        "red, wine": [1, 2],
        "creme": [1],
        "milk": [1, 3],
        '"milk"': [1],
    }.items():
        page.fill("#search", typed)
        assert ranks(page) == rows
    page.click("#clear")
    for name in ("Milk", "Crème, red wine"):
        page.get_by_role("button", name=name, exact=True).click()
        assert ranks(page) == [1]
    assert page.inner_text("#status") == "1 of 3 combinations with “Milk” and “Crème, red wine”"


def test_the_table_agrees_with_the_search_after_back(open_report, groceries):
    page = open_report(groceries)
    page.fill("#search", "pesto")
    page.get_by_role("button", name="Baskets").click()
    before = ranks(page), page.inner_text("#status"), "pesto"
    page.goto("about:blank")
    for come_back in (page.go_back, page.reload):
        come_back()
        assert (ranks(page), page.inner_text("#status"), page.input_value("#search")) == before


def test_keyboard_focus_is_never_lost(open_report, groceries):
    page = open_report(groceries)
    page.press("#more", "Enter")
    assert page.inner_text("tr:focus-within .rank") == "26"
    name = page.locator("tbody tr:last-child [data-item]").first
    for _ in range(2):  # The second press ends the search, and the row is the hundredth again.
        name.press("Enter")
        assert page.inner_text("tr:focus-within .rank") == "100"
    name.press(" ")
    for control, focused in {"th[aria-sort] button": "BUTTON", "#copy": "BUTTON", "#clear": "INPUT"}.items():
        page.press(control, "Enter")
        assert focus(page) == focused


def test_a_long_itemset_is_folded(open_report):
    page = open_report(answer([dict.fromkeys(range(300), 1)] + [{0: -1}] * 999, [range(300)]), PHONE)
    assert page.locator("[data-item]:visible").count() == 6
    page.press("text=and 294 more", "Enter")
    assert (page.locator("[data-item]:visible").count(), focus(page)) == (300, "BUTTON")


def test_the_download_has_every_row_that_matches_in_the_order_shown(open_report, groceries):
    page = open_report(groceries)
    page.fill("#search", "red wine")
    page.get_by_role("button", name="Baskets").click()
    lines = downloaded(page)
    assert sorted(int(line["Rank"]) for line in lines) == having(groceries, "Red Wine")
    assert [int(line["Rank"]) for line in lines[:25]] == ranks(page) != [int(line["Rank"]) for line in lines]
    for line in lines:
        row = groceries[int(line["Rank"]) - 1]
        pairs = zip(line["Items"].split(" + "), line["Item codes"].split(" + "), strict=True)
        assert set(pairs) == set(zip(row.names, row.itemset, strict=True))
        assert (line["Profit"], line["Baskets"]) == (str(row.utility), str(row.count))


def test_copied_names_are_apart(open_report, groceries):
    page = open_report(groceries[:2])
    page.click("#copy")
    page.wait_for_selector("#status:has-text('Copied')")
    lines = [line.split("\t")[:3] for line in page.evaluate("navigator.clipboard.readText()").splitlines()]
    assert lines[:2] == [["Rank", "Items", "Profit"], ["1", "Red Wine + Brie + Crackers", "523.80"]]
    page.locator("tbody").select_text()
    assert "Red Wine + Brie + Crackers\t523.80" in page.evaluate("getSelection().toString()")


def test_labels_stay_text_in_the_page_and_in_the_download(open_report, tmp_path):
    rows = [(f"<i>{n}", item) for n in range(14) for item in (HOSTILE[0], HOSTILE[1 + n % 7])]
    path = tmp_path / "<img src=x>.csv"
    pl.DataFrame(rows, ["order", "item"], orient="row").write_csv(path)
    page = open_report(huim.mine(path, top_k=50, where="item <> '<a>'"))
    assert set(page.locator("[data-item]").all_text_contents()) == set(SHOWN)
    assert all(label in page.text_content("#bars") + page.text_content("#scatter") for label in SHOWN)
    assert all(text in page.inner_text("header") for text in (HOSTILE[0], path.name, "'<a>'"))
    assert page.locator("body img, body a").count() == 0
    cells = [line["Items"] for line in downloaded(page)]
    assert {"'=1+1", "'@SUM(1), 12\" £", HOSTILE[1]} <= set(cells)
    assert not any(cell[0] in "=+-@" for cell in cells)


@pytest.mark.parametrize("typed", ["", "red wine"])
def test_it_prints_every_row_that_matches_on_a4(open_report, groceries, typed):
    page = open_report(groceries)
    page.fill("#search", typed)
    show_on(page, A4)
    assert ranks(page) == having(groceries, *filter(None, [typed.title()]))
    assert len(ranks(page)) > 25
    assert typed in page.inner_text("#status")
    assert not page.locator("#search, #more, #download").filter(visible=True).count()
    assert layout_faults(page) == []
    for plot in page.locator(".plot").all():
        assert plot.evaluate("plot => getComputedStyle(plot).breakInside") == "avoid"
        assert plot.bounding_box()["height"] < A4["height"]
    sizes = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(prefer_css_page_size=True))
    assert {(round(float(width)), round(float(height))) for width, height in sizes} == {(595, 842)}


def test_a_preview_without_scripts_has_the_plots_and_every_row(open_report, groceries):
    page = open_report(groceries, PHONE, runs_scripts=False)
    assert len(ranks(page)) == 100
    assert page.locator("#bars li:visible").count() == 12
    assert not page.is_visible("#search")
