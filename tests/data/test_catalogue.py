"""What is kept about the items and the baskets."""

import datetime

import polars as pl
import pytest

import huim
from huim.data.catalogue import Catalogue
from tests.reading.helpers import save

LINES = pl.DataFrame({"order_id": [7, 7, 8], "product_id": [1, 2, 3], "sales": [1, 2, 4]})
PRODUCTS = pl.DataFrame(
    {"product_id": [1, 2, 3], "type": ["PREMIUM", "PREMIUM", None], "department": ["Tea", "Ice", "Ice"]}
)


def test_joins_follow_each_other_and_bring_the_date_and_customer():
    orders = pl.DataFrame(
        {"Order ID": [7, 8], "customer_id": [1, 2], "order_date": ["2025-01-31", "2025-02-01"], "total": 99}
    )
    customers = pl.DataFrame({"customer_id": [1], "name": ["Corner Cafe"]})
    sales = huim.read(LINES, join=[orders, customers])
    assert sales.to_polars().drop("total", "order_id").rows() == [
        (7, 1, 1, datetime.date(2025, 1, 31), 1, "Corner Cafe"),
        (7, 2, 2, datetime.date(2025, 1, 31), 1, "Corner Cafe"),
        (8, 3, 4, datetime.date(2025, 2, 1), 2, None),
    ]
    assert sales.attributes.customers.tolist() == [0, 1]
    assert huim.read(LINES, join=orders, since="2025-02-01").total_utility == 4


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"shop": [1], "size": [2]}, "one column in common"),
        ({"order_id": [7, 7], "size": [2, 3]}, "more than once"),
        ({"order_id": [1], "size": [2]}, "No 'order_id' of the sales"),
    ],
)
def test_bad_joins(table, message):
    with pytest.raises(huim.InputError, match=message):
        huim.read(LINES, join=pl.DataFrame(table))


def test_a_category_is_its_whole_path():
    catalogue = huim.read(LINES, products=PRODUCTS, category=["type", "department"]).catalogue
    assert catalogue.category_codes("type").tolist() == [0, 1, -1]
    assert catalogue.category_codes("Department").tolist() == [0, 1, 1]


@pytest.mark.parametrize("header", ["", "child,parent\n"])
def test_a_taxonomy_may_be_uneven(tmp_path, header):
    taxonomy = save(tmp_path, header + "tea,hot\nhot,drinks\ncola,drinks\nbun,N/A\n")
    sales = huim.read([["tea", "cola", "bun"]], taxonomy=taxonomy)
    assert sales.catalogue.categories.rows() == [(None, None), (None, "drinks"), ("hot", "drinks")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1,8\n8,9\n9,8\n", "loop"),
        ("1,8\n1,9\n", "two parents"),
        ("1,2\n", "as an item"),
        ("5,6\n", "none of"),
    ],
)
def test_bad_taxonomies(tmp_path, lines, message):
    with pytest.raises(huim.InputError, match=message):
        huim.read([[1, 2]], taxonomy=save(tmp_path, lines))


@pytest.mark.parametrize(
    ("columns", "kind", "currency"),
    [
        ({"qty": 2}, "units", None),
        ({"price": "€2,50"}, "revenue", "€"),
        ({"Price (USD)": 3, "Unit Cost": 1}, "profit", "USD"),
        ({"profit": 3, "currency": "gbp"}, "profit", "GBP"),
        ({"utility": 3}, "utility", None),
    ],
)
def test_what_the_amounts_are(columns, kind, currency):
    sales = huim.read(pl.DataFrame({"order": [1], "item": "a", **columns}))
    assert (sales.utility_kind, sales.currency) == (kind, currency)


def test_an_item_is_found_by_its_caption():
    catalogue = Catalogue(pl.Series(["A", "B"]), names=pl.Series(["Mug", "Mug"]))
    assert catalogue.codes_of(catalogue.captions) == [0, 1]


def test_stand_ins_are_no_customer():
    sales = huim.read(pl.DataFrame({"order": [1, 2, 3], "item": "a", "customer": ["Guest", "c1", "Walk-in"]}))
    assert sales.attributes.customers.tolist() == [-1, 0, -1]
