"""What the page of `compare` says, and that it fits."""

import random
from datetime import datetime

import polars as pl

import huim
from huim.report.wording import percent
from tests.analysis.support import GROCERIES
from tests.comparison.shops import lines, visits
from tests.report.support import downloaded, facts, is_on_first_screen, misfits, shop


def test_the_first_screen_names_the_largest_difference(open_report):
    result = huim.compare(shop(), by="Store")
    page, row = open_report(result), result.filter("ratio > 1")[0]
    assert (
        page.inner_text("h1")
        == "1 bundle differs from one Store to another by more than chance would explain."
    )
    for fact in (
        "500 g",
        f"(Store: {row['group']})",
        f"in {percent(row['rate'])} of",
        f"€{abs(row['utility_change']):,.0f}",
    ):
        assert fact in page.inner_text(".lead")
    assert facts(page)["Compared"] == "North and South"
    assert is_on_first_screen(page)
    assert page.locator("#trends").count() == 0
    assert [line["Group"] for line in downloaded(page)] == ["North"]
    assert page.locator("#ranking .number").all_text_contents() == ["1"]
    assert page.locator(".heat .cell.found").count() == 2


def test_periods_get_a_heat_map_and_lines(open_report):
    result = huim.compare(shop(), by="month")
    page, rates = open_report(result), result.rates
    assert page.locator(".heat .head").all_text_contents() == ["Mar 2025", "Apr 2025", "May 2025 (part)"]
    assert page.locator(".heat .cell").all_text_contents() == [f"{index:.1f}" for index in rates["index"]]
    assert page.locator(".heat .cell.found").count() == len(result)
    heights = [dot.bounding_box()["y"] for dot in page.locator("#trends circle").all()]
    assert pl.Series(heights).arg_sort(descending=True).equals(rates["rate"].arg_sort(), check_names=False)
    assert page.locator("#trends circle[fill=white]").count() == 1
    assert "only in part" in page.inner_text("#trends .caption")
    assert "only part of May 2025" in page.inner_text(".caution")


def test_hours_read_as_times_and_a_quiet_one_is_not_drawn(open_report):
    made = visits(lambda visit: {"ab": 0.5 if visit.store == "A" else 0.05}, size=1500)
    hours = {"A": 9, "B": 10, "C": 11}
    made = [v._replace(day=datetime(2025, 1, 1, hours[v.store] if n else 23)) for n, v in enumerate(made)]
    page = open_report(huim.compare(lines(made), by="hour", min_length=1))
    assert page.inner_text("h1").startswith("3 items and bundles differ from one hour to another")
    assert "(9:00)" in page.inner_text(".lead")
    assert page.locator("#trends li").first.locator("circle").count() == 3


def test_the_item_that_is_new_is_named(open_report):
    made = visits(lambda visit: {"a": 0.1, "ab": 0.4 * (visit.day.month > 9)}, size=1500)
    page = open_report(huim.compare(lines(made), by="quarter"))
    assert page.locator("tbody mark").all_text_contents() == ["New item: b", "Rising"]
    assert downloaded(page)[0]["Notes"] == "New item: b, Rising"


def test_a_few_baskets_of_a_last_period_are_not_drawn_as_a_fall(open_report):
    page = open_report(huim.compare(shop(), by="month", until="2025-05-01"))
    assert page.locator(".heat .cell").last.inner_text() == "·"
    assert page.locator("#trends circle").count() == 2


def test_of_many_groups_those_that_differ_are_drawn_and_fit(open_report):
    chance, rows = random.Random(2), []
    for order in range(4000):
        store = order % 40
        items = [*chance.sample("abcdefghijkl", chance.randint(1, 4))]
        items += ["tea", "<b>jam"] * (chance.random() < (0.6 if store == 33 else 0.03))
        rows += [(order, f"Northern Retail Park, unit <{store}>", item) for item in items]
    page = open_report(huim.compare(pl.DataFrame(rows, ["order", "store", "item"], orient="row"), by="store"))
    headings = page.locator(".heat .head").all_text_contents()
    assert len(set(headings)) == 14
    assert any("33" in heading for heading in headings)
    assert "Of the 40 groups, 14 are shown" in page.inner_text("#heat .caption")
    assert misfits(page) == []


def test_two_sources_each_have_their_period(open_report):
    months = shop().split("month")
    page = open_report(huim.compare({"old": months["2025-03"], "new": months["2025-04"]}))
    assert facts(page)["Period"] == "old: 1 to 30 March 2025; new: 1 to 30 April 2025"


def test_no_difference(open_report):
    page = open_report(huim.compare(GROCERIES, by="month"))
    assert (page.inner_text("h1").split()[0], page.inner_text("main")) == ("Nothing", "")
