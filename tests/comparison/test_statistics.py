"""What counts as a difference."""

import math
import random
from datetime import date

import polars as pl
import pytest

import huim
from huim.analysis.comparison import counting
from tests.comparison import plain
from tests.comparison.shops import FILLERS, found, lines, shop, visits


def random_visits(seed):
    """Two to five stores of unlike sizes, with or without regulars, and with losses and large baskets."""
    chance = random.Random(seed)
    stores = chance.choice(["AB", "AAAB", "ABC", "AAAABC", "ABCDE"])
    meals = ["ab", "cde", "bg", "h"]
    odds = {
        store: {meal: chance.choice([0, 0.05, 0.05, 0.3]) for meal in meals} for store in sorted(set(stores))
    }
    odds["A"]["ab"], odds["B"]["ab"] = chance.sample([0.02, 0.35], 2)
    made = visits(
        lambda visit: odds[visit.store], 1000, seed, chance.choice([150, 400, 10**9]), stores=stores
    )
    for visit in made:
        if visit.store == "B" and chance.random() < 0.3:
            visit.items.update(dict.fromkeys(chance.sample(FILLERS, 14), chance.choice([-3, 2])))
    next(visit for visit in made if "a" in visit.items).items["a"] = chance.choice([-40, 900])
    return [v._replace(customer=None if chance.random() < 0.1 else v.customer + 1) for v in made]


@pytest.mark.parametrize("seed", range(12))
def test_against_a_plain_computation(seed, monkeypatch):
    monkeypatch.setattr(counting, "STEP", 1000 if seed % 2 else counting.STEP)
    made = random_visits(seed)
    sales = huim.read(lines(made), keep="store")
    parts = sales.split("store")

    def bundles(data):
        return {row.itemset for row in huim.bundles(data, distinct=False, top_k=10**6)}

    common = [item for item in sales.items if sum(item in visit.items for visit in made) >= 5]
    of_whole = bundles(sales) | {(item,) for item in common if seed % 3 == 0}
    risk = 0.025 / (len(parts) if len(parts) > 2 else 1)
    expected = {}
    for itemset in of_whole.union(*map(bundles, parts.values())):
        tests = len(of_whole) if itemset in of_whole else 3 * math.comb(len(common), len(itemset))
        rows = plain.differences(made, itemset, risk / tests)
        expected |= {(group, itemset): row for group, row in rows.items()}

    result = huim.compare(sales, by="store", distinct=False, min_length=1 if seed % 3 == 0 else 2)
    rows = {(row["group"], tuple(row["itemset"])): row for row in result}
    assert rows.keys() == expected.keys()
    assert rows
    for key, figures in expected.items():
        assert {name: rows[key][name] for name in figures} == pytest.approx(figures, rel=1e-6, abs=0)
    assert result.to_polars()["utility_change"].abs().is_sorted(descending=True)
    for cell in result.rates.iter_rows(named=True):
        own = [set(cell["itemset"]) <= visit.items.keys() for visit in made if visit.store == cell["group"]]
        assert (cell["count"], cell["rate"]) == (sum(own), pytest.approx(sum(own) / len(own)))
        assert cell["differs"] == ((cell["group"], tuple(cell["itemset"])) in rows)


@pytest.mark.parametrize("quarter", [1, 3])
def test_a_planted_bundle_is_found_once_and_steady_ones_are_not(quarter):
    sales = shop(
        lambda v: {"abc": 0.3 if (v.day.month + 2) // 3 == quarter else 0.02, "de": 0.2, "ghi": 0.1},
        size=12_000,
    )
    assert found(huim.compare(sales, by="quarter"), "cause") == [(f"2025-Q{quarter}", "abc", "together")]


def test_a_dip_is_one_fall_and_not_rises_everywhere_else():
    sales = shop(lambda v: {"ab": 0.02 if v.day.month in (4, 5, 6) else 0.3, "a": 0.05, "b": 0.05}, size=8000)
    [row] = huim.compare(sales, by="quarter")
    assert (row["group"], row["trend"], row["utility_change"] < 0) == ("2025-Q2", "dip", True)


def test_a_bundle_of_one_small_group_is_found_though_the_whole_has_none():
    def extras(visit):
        return {"ab": 0.3} if visit.store == "B" else {"a": 0.12, "b": 0.12}

    sales = shop(extras, size=15_000, stores="A" * 25 + "C" * 25 + "B", customers=9000)
    assert not huim.bundles(sales)
    assert found(huim.compare(sales, by="store")) == [("B", "ab")]


def test_random_groups_of_customers_with_habits_give_nothing():
    chance = random.Random(1)
    habits = [{pair: chance.random() ** 6 for pair in ("ab", "cd", "egh", "ij")} for _ in range(150)]
    frame = lines(visits(lambda visit: habits[visit.customer], size=3000, customers=150))
    with_customers = without = 0
    for _ in range(10):
        stores = pl.Series([chance.choice("AABCD") for _ in habits])
        dealt = frame.with_columns(store=stores.gather(frame["customer"]))
        with_customers += bool(huim.compare(dealt, by="store", min_length=1))
        without += bool(huim.compare(dealt, by="store", customer=""))
    assert with_customers == 0
    assert without >= 7


def test_a_few_regulars_who_never_buy_it_are_no_fall():
    made = visits(lambda visit: {"ab": 0.3 * (visit.customer >= 80)}, stores="AB")
    made = [v._replace(customer=v.customer % 2, store="C") if v.customer < 80 else v for v in made]
    assert not huim.compare(lines(made), by="store")
    assert found(huim.compare(lines(made), by="store", customer="")) == [("C", "ab")]


def test_by_customer_a_habit_is_a_difference():
    sales = shop(lambda visit: {"ab": 0.5 * (visit.customer == 7), "cd": 0.2}, size=2000, customers=10)
    assert found(huim.compare(sales, by="customer")) == [(7, "ab")]
    assert not huim.compare(sales, by="store")


def test_larger_baskets_are_no_difference():
    chance = random.Random(2)
    rows = []
    for order in range(6000):
        store = "ABC"[order % 3]
        is_large = chance.random() < (0.7 if store == "A" else 0.1)
        meal = ["a", "b"] * (chance.random() < (0.4 if is_large else 0.01))
        items = meal + chance.sample(FILLERS, (15 if is_large else 3) - len(meal))
        rows += [(order, store, item) for item in items]
    frame = pl.DataFrame(rows, ["order", "store", "item"], orient="row")
    result = huim.compare(frame, by="store", min_length=1)
    assert (len(result), result.compared) == (0, 43)


@pytest.mark.parametrize(("here", "elsewhere"), [(0.25, 0.05), (0.05, 0.25)])
def test_the_size_that_a_bundle_adds_to_its_baskets_does_not_hide_its_money(here, elsewhere):
    sales = shop(lambda visit: {"abc": here if visit.store == "A" else elsewhere}, size=6000)
    [row] = result = huim.compare(sales, by="store")
    extra_baskets = (row["rate"] - row["rest_rate"]) * result.groups["baskets"][0]
    assert row["utility_change"] == pytest.approx(9 * extra_baskets, rel=0.1)


def test_one_huge_order_does_not_lead():
    made = visits(lambda v: {"ab": 0.3 if v.store == "A" else 0.05, "cd": 0.12 if v.store == "B" else 0.03})
    next(visit for visit in made if visit.store == "B" and "c" in visit.items).items["c"] = 50_000
    assert found(huim.compare(lines(made), by="store")) == [("A", "ab"), ("B", "cd")]


def test_bundles_with_a_fee_are_left_out_unless_it_is_included():
    frame = lines(visits(lambda visit: {"ap": 0.3 * (visit.store == "A")}))
    sales = huim.read(
        frame.with_columns(pl.col("item").replace("p", "Postage")), keep="store", non_sales="keep"
    )
    result = huim.compare(sales, by="store", min_length=1)
    assert sorted(found(result)) == [("A", "Postage"), ("A", "a")]
    assert "'Postage'" in result.notes[0]
    assert found(huim.compare(sales, by="store", include="Postage")) == [("A", "Postagea")]


def test_days_follow_one_another():
    sales = shop(lambda visit: {"ab": 0.4 * (visit.day.day > 7)}, size=2000, days=10)
    assert set(found(huim.compare(sales, by="day"), "status", "trend")) == {
        (date(2025, 1, day), "ab", "new", "rising") for day in (8, 9, 10)
    }


def test_selling_together_is_told_from_items_that_sell_more():
    def extras(visit):
        more = 4 if visit.store == "A" else 1
        liking = {"cd": 0.012 * more**2, "c": 0.03 * more, "d": 0.03 * more}
        return {"ab": 0.03 * more, "a": 0.05, "b": 0.05, **liking}

    result = huim.compare(shop(extras, size=9000), by="store")
    assert sorted(found(result, "cause")) == [("A", "ab", "together"), ("A", "cd", "items")]


def test_single_items_on_request():
    sales = shop(lambda visit: {"a": 0.3, "cd": 0.2} if visit.store == "B" else {"a": 0.05, "cd": 0.02})
    assert found(huim.compare(sales, by="store")) == [("B", "cd")]
    assert sorted(found(huim.compare(sales, by="store", max_length=1), "cause")) == [
        ("B", one, None) for one in "acd"
    ]
    assert {letters for _, letters in found(huim.compare(sales, by="store", min_length=1))} == {
        "a",
        "c",
        "d",
        "cd",
    }
    assert found(huim.compare(sales, by="store", max_length=1, include="a")) == [("B", "a")]
    assert found(huim.compare(sales, by="store", max_length=1, exclude=iter("cd"))) == [("B", "a")]


def test_variants_of_a_bundle_are_left_out_unless_asked_for():
    sales = shop(lambda visit: {"abc": 0.2 if visit.store == "B" else 0.02})
    assert found(huim.compare(sales, by="store")) == [("B", "abc")]
    assert len(huim.compare(sales, by="store", distinct=False)) == 4
    assert found(huim.compare(sales, by="store", exclude="a")) == [("B", "bc")]
    assert len(huim.compare(sales, by="store", include="a", max_length=2)) == 2
    assert not huim.compare(sales, by="store", min_support="50%")


def test_a_cap_on_the_candidates_is_stated():
    sales = shop(lambda visit: {"abc": 0.2 if visit.store == "B" else 0.02})
    assert not huim.compare(sales, by="store").notes
    assert "`candidates`" in huim.compare(sales, by="store", candidates=1).notes[0]


def test_items_that_come_and_go_are_marked_and_have_trends():
    def extras(visit):
        month = visit.day.month
        odds = {"ab": month >= 10, "cd": month <= 9, "eg": 4 <= month <= 6, "hi": not 4 <= month <= 6}
        return {"a": 0.1, **{pair: 0.2 * is_sold for pair, is_sold in odds.items()}}

    assert sorted(found(huim.compare(shop(extras), by="quarter"), "status", "status_item", "trend")) == [
        ("2025-Q2", "eg", "temporary", "e", "peak"),
        ("2025-Q2", "hi", "absent", "h", "dip"),
        ("2025-Q4", "ab", "new", "b", "rising"),
        ("2025-Q4", "cd", "vanished", "c", "falling"),
    ]


def test_items_of_one_store_are_marked():
    sales = shop(lambda visit: {"ab": 0.2 * (visit.store == "A"), "cd": 0.2 * (visit.store != "C")})
    result = huim.compare(sales, by="store")
    assert sorted(found(result, "status", "trend")) == [
        ("A", "ab", "only here", None),
        ("C", "cd", "absent", None),
    ]


@pytest.mark.parametrize("by", ["year", "quarter", "month"])
def test_a_part_period_is_never_a_fall(by):
    # The bundle sells at the end of each month, which the last period does not reach.
    sales = shop(
        lambda v: {"ab": 0.5 * (v.day.day > 20), "cd": 0.2}, size=12_000, first=date(2024, 1, 1), days=386
    )
    result = huim.compare(sales, by=by)
    assert result.groups["partial"].to_list() == [False] * (len(result.groups) - 1) + [True]
    assert not result.filter("ratio < 1 OR status IS NOT NULL OR trend = 'falling'")
    assert "only part of 2025" in result.notes[0]
    assert ("a season" in result.notes[0]) == (by == "year")


def test_a_rise_in_a_part_period_is_found():
    sales = shop(lambda visit: {"ab": 0.4 if visit.day.month == 5 else 0.05}, days=135)
    assert found(huim.compare(sales, by="month"), "trend") == [("2025-05", "ab", "steady")]


def test_days_on_which_the_shop_is_shut_do_not_make_a_part_period():
    made = visits(lambda _: {}, size=300, first=date(2025, 3, 3), days=19)
    weekdays = lines(visit for visit in made if visit.day.weekday() < 5)
    assert huim.compare(weekdays, by="week").groups["partial"].to_list() == [False, False, False]
    assert huim.compare(lines(made), by="week").groups["partial"].to_list() == [False, False, True]
