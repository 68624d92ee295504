"""`where` compares dates as dates and numbers as numbers, however they are quoted, or refuses."""

import datetime

import polars as pl
import pytest

import huim

ROWS = pl.DataFrame(
    {
        "order": [1, 2, 3, 4],
        "item": ["Bob's (AND) x", "007", "7", "tea"],
        "Sold on": ["20/01/2025 09:00", "02/03/2025 00:00", "31/03/2025 22:15", "04/05/2025 10:00"],
        "stamp": [datetime.datetime(2025, *at) for at in [(1, 20, 9), (3, 2), (3, 31, 22), (5, 4, 10)]],
        "day key": ["20250120", "20250302", "20250331", "20250504"],
        "clock": ["9:00", "12:30 AM", "22:15", "10:00"],
        "size": ["2,5", "10", "N/A", "1.000,00"],
        "till": [2, 10, 9, None],
        "zip": ["01234", "1234", "90210", "02"],
        "flag": ["TRUE", "False", None, "true"],
        "ref": ["5", "C7", "12", "x"],
    }
)
OPTIONS = {"order": "order", "item": "item", "price": "", "quantity": "", "date": ""}


def kept(where, **options):
    read = huim.read(ROWS, where=where, **OPTIONS, **options).orders.to_list()
    assert (
        huim.read(ROWS, keep=ROWS.columns, **OPTIONS, **options).filter(where=where).orders.to_list() == read
    )
    return read


@pytest.mark.parametrize("column", ['"Sold on"', "stamp", "`day key`"])
@pytest.mark.parametrize(
    ("test", "orders"),
    [
        (">= '2025-03-15'", [3, 4]),
        (">= 2025-03-15", [3, 4]),
        ('>= "2025-3-15"', [3, 4]),
        (">= '15/03/2025'", [3, 4]),
        (">= DATE '2025-03-15'", [3, 4]),
        ("> 'Mar 2, 2025'", [3, 4]),
        ("= '2025-03-31'", [3]),
        ("<= '2025-03-31'", [1, 2, 3]),
        ("< '2025-03-31'", [1, 2]),
        ("<> '2025-03-31'", [1, 2, 4]),
        ("BETWEEN '2025-03-01' AND '31.03.2025'", [2, 3]),
        ("not between 2025-03-01 and 2025-03-31", [1, 4]),
        ("IN ('2025-01-20', '2025-05-04')", [1, 4]),
    ],
)
def test_dates(column, test, orders):
    assert kept(f"{column} {test}") == orders


@pytest.mark.parametrize(
    ("where", "orders"),
    [
        ("\"Sold on\" >= '03/04/2025'", [4]),
        ("stamp = '2025-03'", [2, 3]),
        ("stamp > 2024 AND stamp < '2025-03-31 22:00'", [1, 2]),
        ('EXTRACT(month FROM "Sold on") = 3', [2, 3]),
        ("clock >= '9:30'", [3, 4]),
        (pl.col("clock") > datetime.time(9, 30), [3, 4]),
        ("flag = true", [1, 4]),
        ("flag", [1, 4]),
        ("NOT flag", [2]),
        ("stamp <= '2025-03-31' -- the first quarter", [1, 2, 3]),
        ("size > '3'", [2, 4]),
        ('size > "3"', [2, 4]),
        ("size = '2,50' OR size = 1e3", [1, 4]),
        ("size <= '2.5'", [1]),
        ("2 < till < 10", [3]),
        ("'9' <= till", [2, 3]),
        ("till <> '2'", [2, 3]),
        ("NOT (till IN (2, '9'))", [2]),
        ("till NOT IN (2, '9') OR till IS NULL", [2, 4]),
        ("till * 2 > size", [1, 2]),
        ("till LIKE '1%'", [2]),
        ("zip = '01234'", [1]),
        ("zip = 1234", [1, 2]),
        ("ref = 12", [3]),
        ("ref <> 12", [1, 2, 4]),
        ("item = 'Bob''s (AND) x' or item IN ('7')", [1, 3]),
        ("item > 's'", [4]),
        (pl.col("till") > 8, [2, 3]),
        (pl.col("Sold on") >= "2025-03-15", [3, 4]),
    ],
)
def test_values(where, orders):
    assert kept(where) == orders


@pytest.mark.parametrize(
    ("where", "reason"),
    [
        ("stamp >= '03/04/2025'", "day-first or month-first"),
        ("item = 'tea' 'jam'", "not a SQL condition"),
        (pl.col("clock") > "9:30", "cannot be evaluated"),
        ("stamp > 5", "no date"),
        ("stamp > '2025-02-30'", "no date"),
        ("ref > '6'", "is text, since it has 'C7'"),
        ("till > 'x'", "write a number"),
        ("1 < till * 2 < 5", "two comparisons"),
        ("COALESCE(stamp, stamp) > 2025-03-15", "arithmetic"),
        (pl.col("size") > "3", "cannot be evaluated"),
        (pl.col("Sold on") >= "15/03/2025", "cannot be evaluated"),
    ],
)
def test_refusals(where, reason):
    with pytest.raises(huim.QueryError, match=reason):
        kept(where)


def test_a_bad_date_is_not_passed_over():
    rows = pl.DataFrame({"order": [1, 2, 3], "item": "a", "date": ["2025-01-01", "2025-01-02", "soon"]})
    with pytest.raises(huim.QueryError, match="'soon'"):
        huim.read(rows, where="date > '2025-01-01'")
    assert len(huim.read(rows, bad_rows="skip").filter(where="date > '2025-01-01'")) == 1
