"""What the page of `bundles` says, and that it fits."""

import subprocess
import sys

import pytest

import huim
from tests.analysis.support import GROCERIES
from tests.report.support import A4, downloaded, facts, is_on_first_screen, misfits, ranks, shop, show_on
from tests.shared_data import FOLDER, needs_data


def test_the_first_screen_names_the_best_bundle(open_report):
    result = huim.bundles(shop(), since="2025-04-01")
    page, best = open_report(result), result[0]
    assert page.inner_text("h1") == "These 2 bundles sell together more often than chance would explain."
    for fact in (
        "500 g",
        f"in {best.count} baskets",
        f"about {best.expected_count:.0f}.",
        f"€{best.gain:,.0f} in extra profit",
    ):
        assert fact in page.inner_text(".lead")
    assert facts(page)["Period"] == "1 April to 15 May 2025"
    assert is_on_first_screen(page)
    assert misfits(page) == []


def test_the_download_has_the_figures_of_the_result(open_report):
    result = huim.bundles(GROCERIES)
    for line, row in zip(downloaded(open_report(result)), result, strict=True):
        assert set(line["Items"].split(" + ")) == set(row.names)
        assert (line["Baskets"], line["Typical profit"]) == (str(row.count), str(row.typical_utility))
        assert float(line["Extra profit"]) == pytest.approx(row.gain, abs=1e-4)


def test_groups_are_named_and_can_be_chosen(open_report):
    result = huim.bundles(shop(), by="Store")
    page, groups = open_report(result), result.to_polars()["group"].to_list()
    assert "(Store: North)" in page.inner_text(".lead")
    page.select_option("#group", label="Store: South")
    assert ranks(page) == [rank for rank, group in enumerate(groups, 1) if group == "South"] != []
    assert page.inner_text("#status").endswith("in Store: South")
    assert {line["Group"] for line in downloaded(page)} == {"South"}


def test_a_holdout_says_what_held(open_report):
    page = open_report(huim.bundles(GROCERIES, holdout=0.5))
    held = page.locator("tbody mark", has_text="Held up later").count()
    assert f"In later sales, {held} of {len(ranks(page))} bundles held up." in page.inner_text(".lead")
    assert facts(page)["Tested on"].endswith("31 May 2025")


def test_bundles_that_fail_in_other_data_are_not_said_to_sell_together(open_report):
    sales = shop()
    page = open_report(huim.bundles(sales).evaluate(sales.filter(where="Product <> 'Ink'")))
    assert page.inner_text("h1") == "Of 2 bundles, 1 sells together more often than chance would explain."
    assert page.locator("tr:has-text('Ink') mark").all_text_contents() == ["Could be chance"]


def test_picked_bundles_say_so(open_report):
    result = huim.bundles(GROCERIES)
    page = open_report(result[[4, 2]])
    assert facts(page)["Shown"] == "2 of 6 bundles"
    assert all(name in page.inner_text(".lead") for name in result[2].names)


def test_no_bundle_says_why_without_flags(open_report):
    page = open_report(huim.bundles(GROCERIES, min_support=500))
    assert page.inner_text("h1") == "No bundle was found."
    assert page.inner_text(".lead") == "The bundles that pass are in fewer than 500 baskets."
    assert "Lower --min-support" in page.inner_text("#analyst")


def test_the_command_needs_no_extra(tmp_path):
    program = "import sys; sys.modules.update(plotly=None, pandas=None); from huim.cli import main; main()"
    subprocess.run(
        [sys.executable, "-c", program, "bundles", GROCERIES, "-o", tmp_path / "r.html"], check=True
    )
    assert "These 6 bundles" in (tmp_path / "r.html").read_text("utf-8")


@needs_data
def test_real_bundles_fit_a_phone_and_a_page(open_report):
    page = open_report(huim.bundles(FOLDER / "sales" / "online_retail.csv.gz", holdout=0.5))
    assert misfits(page) == []
    show_on(page, A4)
    assert page.locator("#ranking").evaluate("plot => plot.getBoundingClientRect().bottom") < A4["height"]
