"""What the page of `mine` says, and that it fits."""

from dataclasses import replace

import polars as pl
import pytest

import huim
from huim.report.wording import Money, for_everyone
from tests.analysis.support import GROCERIES, answer
from tests.report.support import PHONE, facts, is_on_first_screen, layout_faults, misfits, shop
from tests.shared_data import FOLDER, needs_data


def test_the_first_screen_gives_the_answer_and_says_which_sales(open_report):
    april = shop().filter(since="2025-04-01", until="2025-04-30", where="Store = 'North'")
    result = huim.mine(april, min_length=2, max_length=3, top_k=40)
    page, best = open_report(result), result[0]
    assert (
        page.inner_text("h1")
        == f"The best combination brought €{best.utility:,.2f} in profit, from {best.count} baskets."
    )
    assert facts(page) == {
        "Period": "1 to 30 April 2025",
        "Baskets": str(len(april)),
        "Filter": "Only where Store = 'North'; from 1 April 2025; up to 30 April 2025",
        "Amounts": "Profit, in €",
        "Looked for": "2 to 3 items",
    }
    assert is_on_first_screen(page)


def test_flags_and_jargon_are_only_for_the_analyst(open_report, groceries):
    page = open_report(groceries)
    for word in ("--", "itemset", "utility", "support", "lift"):
        assert word not in page.inner_text("header").lower() + page.inner_text("main").lower()
    for fact in ("--max-length 4", "Unit Cost", "huim bundles"):
        assert fact in page.inner_text("#analyst")


@pytest.mark.parametrize(
    ("column", "values", "amount", "amounts"),
    [
        ("Quantity", [3, 4], "sold 7 units", "Units sold, not money"),
        ("Sales (CHF)", [3.5, 4], "brought 7.50\xa0CHF in revenue", "Revenue, in CHF"),
        ("Profit", ["£1,200.00", "£4"], "brought £1,204.00 in profit", "Profit, in £"),
        ("Utility", [0.001, 0.002], "brought 0.003 in value", "Value, as given in the data"),
    ],
)
def test_amounts_are_called_what_they_are(open_report, column, values, amount, amounts):
    page = open_report(
        huim.mine(pl.DataFrame({"order": [1, 1], "item": ["a", "b"], column: values}), top_k=1)
    )
    assert (amount in page.text_content("h1"), facts(page)["Amounts"]) == (True, amounts)


def test_the_plots_have_every_part_and_point(open_report, groceries):
    page = open_report(groceries)
    assert page.locator("#bars .track i").count() == sum(row.length for row in groceries[:12])
    assert page.locator("#scatter g circle").count() == len(groceries)
    in_bars = page.eval_on_selector_all(
        "#bars .name", "all => all.map(one => [one.innerText, one.firstChild.style.background])"
    )
    in_network = page.eval_on_selector_all(
        "#network li", "all => all.map(one => [one.textContent, one.querySelector('i').style.background])"
    )
    assert len(in_network) > 10
    assert len({*map(tuple, in_bars + in_network)}) == len(dict(in_bars + in_network))


def test_chance_pairs_are_never_said_to_go_together(open_report):
    sales = shop()
    page = open_report(huim.mine(sales, min_length=2, top_k=100))
    assert page.locator("#network li").count() == 6
    assert "Filler" not in page.text_content("#network")
    page = open_report(huim.mine(sales.filter(where="Product LIKE 'Filler%'"), min_length=2, top_k=100))
    assert page.locator("#network").count() == 0
    assert "could be chance" in page.inner_text(".caution")


def test_the_sentence_is_true_of_rows_that_were_picked_or_averaged(open_report, groceries):
    page = open_report(groceries[[9, 5]])
    assert f"{groceries[5].utility} in profit" in page.inner_text("h1")
    assert "of 2 results picked from 100" in page.inner_text(".lead")
    result = huim.mine(GROCERIES, average=True, min_length=2, top_k=20)
    page = open_report(result)
    assert f"{result[0].utility / 2:.2f} in profit per item" in page.inner_text("h1")
    assert (
        page.locator("#bars b.amount").all_text_contents()
        == page.locator("td.items + td").all_text_contents()[:12]
    )
    page = open_report(huim.mine(GROCERIES, category="Category", levels="same", max_length=1, top_k=5))
    assert page.inner_text("h1").startswith("The best category brought")


def test_losses_have_a_zero_line(open_report, groceries):
    page = open_report(huim.mine(shop(), include=["Printer", "Ink"], top_k=10))
    line, loss = (
        page.locator("#bars .zero").first,
        page.locator("#bars i[title^=Printer]").first.bounding_box(),
    )
    assert loss["x"] + loss["width"] == pytest.approx(line.bounding_box()["x"], abs=1)
    assert "below zero" in page.inner_text("#bars .caption")
    assert "below zero" not in open_report(groceries).inner_text("#bars .caption")


def test_a_large_result_shows_the_first_rows_and_says_so(open_report):
    page = open_report(huim.mine([{item: item + 1 for item in range(12)}] * 3, min_utility=1))
    assert "the first 1,000 of 4,095 combinations" in page.inner_text("header")
    assert page.inner_text("#status") == "1,000 combinations"


def test_advice_about_a_keyword_is_not_left_dangling():
    money = Money.of(shop().catalogue, 1)
    notes = [
        "Nothing passes `min_support=6`. Loosen it.",
        "It's an itemset with 'utility knife', of no utility.",
    ]
    assert for_everyone(notes, money, is_empty=True) == [
        "It's a combination with 'utility knife', of no profit."
    ]


def test_odd_answers(open_report, groceries):
    assert "Incomplete" in open_report(replace(groceries, complete=False)).inner_text("header")
    for empty in (huim.mine([], top_k=1), huim.mine(GROCERIES, min_utility=10**6)):
        page = open_report(empty)
        assert (page.inner_text("h1"), page.inner_text("main")) == ("No combination was found.", "")
        assert "--" not in page.inner_text("header")
    losses = open_report(answer([{"a": -2, "b": 0}, {"a": -1}]))
    assert losses.locator("td.items + td").all_text_contents() == ["0", "\N{MINUS SIGN}2", "\N{MINUS SIGN}3"]
    assert (
        open_report(answer([{"a": 1}])).inner_text("h1") == "The best item brought 1 in value, from 1 basket."
    )


def test_long_names_fit_and_stay_apart(open_report):
    page = open_report(huim.mine(shop(), top_k=60))
    assert misfits(page) == []
    names = page.locator("#network li").all_text_contents()
    assert len(set(names)) == len(names) == 6


@needs_data
@pytest.mark.parametrize("name", ["online_retail.csv.gz", "superstore.csv"])
def test_real_reports_fit_a_phone(open_report, name):
    assert (
        layout_faults(open_report(huim.mine(FOLDER / "sales" / name, top_k=100, max_length=4), PHONE)) == []
    )
