"""Filtering and splitting loaded data gives what reading with the same filter does."""

import datetime
import os
import random

import polars as pl
import pytest

import huim

SEEDS = range(int(os.environ.get("HUIM_SEEDS", 40)))
FILTERS = [
    {"since": "2025-02-01"},
    {"until": datetime.date(2025, 1, 31)},
    {"since": "2025-01-31", "until": "2025-02-02", "where": "store <> 'North'"},
    {"where": ["till > 9", "Customer <> 'c1'"]},
    {"where": "Date >= '2025-02-01'"},
    {"where": pl.col("store").is_null()},
    {"where": "aisle = 'odd'"},
    {"where": "SKU <> 'i1' OR store = 'South'"},
    {"where": "segment = 'gold'"},
    {"where": "store = 'nowhere'"},
]
SEGMENTS = pl.DataFrame({"customer": ["c0", "c1", "c2"], "segment": ["gold", "plain", "gold"]})


def ledger(seed):
    """Lines with returns, blanks and repeats, in which some orders cross midnight or a till."""
    rng, rows = random.Random(seed), []
    stray = rng.choice([0, 0.1, 0.9])

    def about():
        day = datetime.datetime(2025, 1, 29) + datetime.timedelta(hours=rng.randrange(200))
        return day, rng.choice(["North", " South", "South", None]), rng.choice(["9", "10", "11"])

    for order in range(rng.choice([3, 30])):
        usual, customer = about(), f"c{rng.randrange(4) if order else 0}"
        for _ in range(rng.randint(1, 5)):
            (day, store, till), item = about() if rng.random() < stray else usual, rng.randrange(8)
            amounts = str(rng.choice([1, 1, 2, -1])), f"{rng.randrange(500) / 100:.2f}"
            aisle = "odd" if item % 2 else "even"
            rows.append((f"o{order}", str(day), customer, store, till, f"i{item}", aisle, *amounts))
    if rng.random() < 0.5:
        rng.shuffle(rows)
    headers = ["Order", "Date", "Customer", "store", "till", "SKU", "aisle", "Qty", "Unit Price"]
    frame = pl.DataFrame(rows, dict.fromkeys(headers, pl.String), orient="row")
    options = {"order": "Order", "keep": ["store", "till"], "category": "aisle", "join": SEGMENTS}
    return frame, options | {"returns": rng.choice(["net", "drop"])}


def content(data):
    return len(data), set(data.to_polars().select("order", "item", "utility").rows()), data.period


def refunds(data):
    labels = data.items
    return sorted(
        (order, labels[item], basket is not None and data.orders[basket] == order)
        for order, item, basket in data.returns["order", "item", "basket"].rows()
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_filtering_equals_reading_with_the_filter(seed):
    frame, options = ledger(seed)
    sales = huim.read(frame, **options)
    for filters in random.Random(seed).sample(FILTERS, 3):
        filtered, read = sales.filter(**filters), huim.read(frame, **options, **filters)
        assert content(filtered) == content(read), filters
        assert filtered.filters == read.filters
        assert filtered.items == sales.items
        assert [row for row in refunds(filtered) if row[1] in read.items] == refunds(read)


@pytest.mark.parametrize("seed", SEEDS)
def test_splitting_equals_reading_each_group(seed):
    frame, options = ledger(seed)
    sales = huim.read(frame, **options).filter(where="till <> 11")
    groups = sales.split("store")
    assert sum(group.total_utility for group in groups.values()) == sales.total_utility
    for store, group in groups.items():
        where = ["till <> 11", "store IS NULL" if store is None else f"store = '{store}'"]
        assert content(group) == content(huim.read(frame, **options, where=where))
        if february := group.split("month").get("2025-02"):
            assert content(february) == content(huim.read(frame, **options, where=where, since="2025-02-01"))


DAYS = pl.DataFrame(
    {"order": [1, 2, 3], "item": "a", "date": ["2024-12-30 09:15", "2025-01-04 17:00", "2025-04-06 09:59"]}
)


@pytest.mark.parametrize(
    ("by", "sizes"),
    [
        ("year", {2024: 1, 2025: 2}),
        ("Quarter", {"2024-Q4": 1, "2025-Q1": 1, "2025-Q2": 1}),
        ("month", {"2024-12": 1, "2025-01": 1, "2025-04": 1}),
        ("week", {"2025-W01": 2, "2025-W14": 1}),
        ("weekday", {"Monday": 1, "Saturday": 1, "Sunday": 1}),
        ("weekend", {"weekday": 1, "weekend": 2}),
        ("hour", {9: 2, 17: 1}),
    ],
)
def test_periods(by, sizes):
    assert [(name, len(group)) for name, group in huim.read(DAYS).split(by).items()] == list(sizes.items())


def test_the_verbs_filter_loaded_data_and_say_so():
    result = huim.mine(huim.read(DAYS), since="2025-01-01", top_k=1)
    assert result[0].count == 2
    assert "2 baskets (from 2025-01-01)" in repr(result)


def test_a_part_reads_its_dates_as_the_whole_does():
    sales = huim.read(DAYS.with_columns(date=pl.Series(["13/01/2025", "02/03/2025", "04/03/2025"])))
    assert list(sales.filter(since="2025-02-01").split("month")) == ["2025-03"]


def test_a_bad_date_is_an_error_only_when_it_is_used():
    frame = DAYS.with_columns(date=pl.Series(["2025-01-01", "soon", "2025-01-03"]))
    sales = huim.read(frame)
    assert (len(sales), sales.period) == (3, (datetime.date(2025, 1, 1), datetime.date(2025, 1, 3)))
    for use in (lambda: sales.split("month"), lambda: sales.filter(since="2025-01-02")):
        with pytest.raises(huim.InputError, match="found 'soon'"):
            use()
    assert list(huim.read(frame, bad_rows="skip").split("month")) == ["2025-01", None]


def test_what_was_not_kept_is_named():
    sales = huim.read(DAYS.with_columns(store=pl.lit("x")), date="")
    for use in (lambda: sales.split("store"), lambda: sales.filter(where="store = 'x'")):
        with pytest.raises(huim.QueryError, match="keep='store'"):
            use()
    with pytest.raises(huim.QueryError, match="has none"):
        sales.split("month")
    with pytest.raises(huim.QueryError, match="no time of day"):
        huim.read(DAYS.with_columns(pl.col("date").str.head(10))).split("hour")


def test_dates_that_a_spreadsheet_converted_in_part_are_named():
    days = pl.Series(["2015-01-02 00:00:00", "13-01-2015", "14-01-2015"])
    with pytest.raises(huim.InputError, match="two ways"):
        huim.read(DAYS.with_columns(date=days)).split("month")


def test_a_time_column_gives_the_hours():
    frame = DAYS.with_columns(pl.col("date").str.head(10), time=pl.Series(["9:05", "5:17 PM", "09:58:11"]))
    assert list(huim.read(frame).split("hour")) == [9, 17]
