"""Which rows count: filters, returns, and rows that cannot be read."""

import datetime
from decimal import Decimal

import polars as pl
import pytest

import huim
from tests.reading.helpers import baskets

SALES = """
    order,date,sku,country,qty,unit price
    1,31/01/2025 23:59,007,France,9,1.50
    2,01/02/2025 00:00,12,Spain ,10,"1,000.00"
    3,02/03/2025 1:30 PM,12,France,-1,1.50
"""


@pytest.mark.parametrize(
    ("options", "orders"),
    [
        ({"where": "Country = 'Spain'"}, "2"),
        ({"where": "qty > 9"}, "2"),
        ({"where": '"unit price" = 1.5 AND qty > 0'}, "1"),
        ({"where": "sku = '007'"}, "1"),
        ({"where": "sku = 12 AND country LIKE 'F%'"}, "3"),
        ({"where": "qty IN (9, 10)"}, "12"),
        ({"where": "date >= '2025-02-01'"}, "23"),
        ({"where": "date >= '2025-03-02 13:00:00'"}, "3"),
        ({"where": pl.col("date").dt.month() == 2}, "2"),
        ({"where": pl.col("qty").is_between(0, 9)}, "1"),
        ({"where": "country = 'Peru'"}, ""),
        ({"since": "2025-02-01"}, "23"),
        ({"until": datetime.date(2025, 1, 31)}, "1"),
        ({"since": "2025-02-01", "until": "2025-02-01", "where": "qty > 0"}, "2"),
    ],
)
def test_filters(read, options, orders):
    assert read(SALES, **options).orders.to_list() == list(orders)


@pytest.mark.parametrize(
    "options",
    [
        *({"where": where} for where in ("nope = 1", "qty >", "qty + 1", "country > 5", "1 = 1")),
        {"since": "01/02/2025"},
        {"since": "2025-02-02", "until": "2025-02-01"},
        {"returns": "keep"},
        {"colour": "red"},
    ],
)
def test_bad_options(read, options):
    with pytest.raises(huim.HuimError, match=f"[`']{next(iter(options))}[`']"):
        read(SALES, **options)


@pytest.mark.parametrize(
    "days",
    [
        ("2025-01-31T23:00:00-05:00", "2025-02-01T00:00:00Z"),
        ("1/31/2025", "2/1/2025"),
        ("31.01.2025", "01.02.2025"),
        ("1/31/25", "2/1/25"),
        ("31 Jan 2025", "1 February 2025"),
        ("31-Jan-25", "01-Feb-25"),
        ("Jan 31, 2025", "Feb 1, 2025"),
        ("20250131", "20250201"),
        (45688.99, 45689.0),
        (datetime.datetime(2025, 1, 31, 23), datetime.datetime(2025, 2, 1)),
    ],
)
def test_dates_as_written(days):
    frame = pl.DataFrame({"order": [1, 2], "item": "a", "date": days})
    assert huim.read(frame, until="2025-01-31").orders.to_list() == [1]


def test_dates_that_could_be_either_way_round(read):
    text = "order,item,date\n1,a,01/02/2025\n2,a,03/01/2025\n"
    assert len(read(text)) == 2
    for options in ({"since": "2025-02-01"}, {"where": "date >= '2025-02-01'"}):
        with pytest.raises(huim.InputError, match=r"day-first or month-first.*%d/%m/%Y"):
            read(text, **options)
        assert read(text, **options, date_format="%d/%m/%Y").orders.to_list() == ["1"]
    with pytest.raises(huim.InputError, match="line 3, column 'date'"):
        read("order,item,date\n1,a,2025-01-02\n2,a,soon\n", since="2025-01-01")


def test_returns_are_netted_or_dropped_but_losses_stay(read):
    text = "order,item,qty,profit\n1,a,2,8\n1,b,1,-3\n1,a,-1,-4\nC1,a,-1,-4\n"
    netted, dropped = read(text), read(text, returns="drop")
    assert baskets(netted) == [{"a": 4, "b": -3}, {"a": -4}]
    assert "2 lines, with 1 refund-only basket" in netted.notes[-1]
    assert netted.returns.drop("row").rows() == [("1", 0, -4, 0), ("C1", 0, -4, 1)]
    assert baskets(dropped) == [{"a": 8, "b": -3}]
    assert dropped.returns["basket"].to_list() == [None, None]
    by_revenue = read("order,item,sales,profit\n1,a,5,-1\n2,a,-5,1\n", returns="drop")
    assert baskets(by_revenue) == [{"a": -1}]


def test_a_return_whose_amount_has_no_sign(read):
    assert read("order,item,qty,amount\n1,a,2,10\n2,a,-1,5\n").total_utility == 5


def test_rows_without_an_order_or_item_are_counted(read):
    data = read('order,item,amount\n1,a,0\n1,,2.50\n,b,4\n\n1,Subtotal,1\nGrand Total,,"1,000"\n')
    assert baskets(data) == [{"a": 0}]
    assert data.notes[1] == "Skipped 3 rows worth 1,006.50 with no order or no item."
    assert data.notes[2].startswith("Left out 1 row worth 1 of totals")


@pytest.mark.parametrize("value", ["", "n/a", "#DIV/0!", "NaN", "12%"])
def test_a_bad_amount_is_an_error_or_skipped(read, value):
    text = f"order,item,amount\n1,a,1.50\n1,b,{value}\n"
    with pytest.raises(huim.InputError, match=f"line 3, column 'amount'.*{value or 'nothing'}.*`bad_rows="):
        read(text)
    data = read(text, bad_rows="skip")
    assert (data.total_utility, data.reading.left_out["bad"]) == (Decimal("1.5"), 1)
    assert read(text, where="item = 'a'").items == ["a"]


def test_totals_past_the_limit(read):
    for quantity in (10**9, 10**19):
        with pytest.raises(huim.InputError, match="limit"):
            read(f"order,item,qty,price\n1,a,{quantity},{10**10}\n")


def test_a_large_shuffled_table():
    frame = pl.select(n=pl.int_range(120_000).shuffle(0)).select(
        order=pl.col("n") // 3, item=pl.col("n") % 50_000, utility=pl.col("n")
    )
    data = huim.read(frame)
    expected = {
        order: dict(zip(*lines, strict=True)) for order, *lines in frame.group_by("order").all().rows()
    }
    assert dict(zip(data.orders, baskets(data), strict=True)) == expected


def test_total_is_a_sum_only_where_most_orders_have_it(read):
    assert read("order,item,amount\n1,a,5\n1,Total,5\n2,b,3\n2,a,1\n2,Total,4\n").items == ["a", "b"]
    assert read("order,item,amount\nTotal Wine,Total,5\n2,b,3\n3,b,3\n").items == ["Total", "b"]
