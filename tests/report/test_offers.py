"""What the page of `offers` says."""

import pytest

import huim
from huim.report import offers as offers_page
from huim.report.wording import percent
from tests.analysis.support import GROCERIES
from tests.report.support import PHONE, downloaded, layout_faults


@pytest.fixture(scope="module")
def offers():
    return huim.offers(GROCERIES, holdout=0.25)


def test_an_item_can_be_looked_up_and_downloaded(open_report, offers):
    page, rows = open_report(offers, PHONE), offers.to_polars().filter(item_name="Pesto")
    page.fill("#search", "pesto")
    assert page.inner_text("#status") == "1 of 52 items with “pesto”"
    assert page.locator(".offered b:visible").all_text_contents() == rows["offer_name"].to_list()
    reasons = [reason.replace("with Pesto", "with this item") for reason in rows["reason"]]
    assert page.locator(".offered span:visible").all_text_contents() == reasons
    lines = [(line["Item code"], line["Offer"], line["Reason"]) for line in downloaded(page)]
    assert lines == list(zip(rows["item"], rows["offer_name"], reasons, strict=True))
    assert layout_faults(page) == []


def test_the_holdout_stands_beside_best_sellers(open_report, offers):
    page, trial = open_report(offers), offers.trial.to_polars()
    assert all(f"{percent(hits)} of the time" in page.inner_text(".lead") for hits in trial["hits"])
    assert page.locator("#ranking .amount").all_text_contents()[1::3] == [
        f"{one:.2f}" for one in trial["money"]
    ]


def test_a_large_catalogue_keeps_whole_best_sellers_and_says_so(open_report, monkeypatch):
    monkeypatch.setattr(offers_page, "MOST_OFFERS", 23)
    page = open_report(huim.offers(GROCERIES))
    assert "the first 4 of 52 items" in page.inner_text("header")
    assert page.locator(".offered li").count() == 20
    assert page.inner_text("td.items") in page.inner_text(".lead")
    counts = [int(text) for text in page.locator("td[data-title=Baskets]").all_text_contents()]
    assert counts == sorted(counts, reverse=True)
