from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import huim
from tests.reading.helpers import baskets, exact


def test_labels_keep_their_type_and_sort_alike():
    assert huim.read([{10: 1, np.int32(9): 1}]).items == [9, 10]
    assert huim.read([{"10": 1, "9": 1, "09": 1}]).items == ["09", "9", "10"]
    assert huim.read([{10: 1, 9: 1, "a": 1, "B": 1}]).items == ["10", "9", "B", "a"]


def test_amounts_of_every_kind_are_exact():
    data = huim.read(
        iter([{"a": 0.1, "b": Decimal("0.20")}, {}, {"a": Fraction(1, 4), "b": np.float32(0.1)}])
    )
    assert baskets(data) == exact({"a": 0.1, "b": 0.2}, {}, {"a": 0.25, "b": 0.1})
    assert (data.catalogue.scale, data.total_utility) == (2, Decimal("0.65"))
    assert huim.read([{"a": 0.1 + 0.2}]).total_utility == Decimal("0.3")
    assert huim.read([{"a": Decimal(4 * 10**18)}]).total_utility == 4 * 10**18


def test_plain_lists_count_each_item():
    assert baskets(huim.read([["a", "b", "a"], {"b"}])) == [{"a": 2, "b": 1}, {"b": 1}]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([{"a": 1}, {"b": float("nan")}], "Basket 2, item 'b'"),
        ([{"a": None}], "Basket 1, item 'a'"),
        ([{None: 1}], "An item must be"),
        (["ab"], "Basket 1 is 'ab'"),
        ([{"a": 2**62}], "limit"),
        ([{"a": 2**70}], "limit"),
        ({"a": 1}, "Expected a path"),
        (5, "Expected a path"),
    ],
)
def test_bad_baskets(source, message):
    with pytest.raises(huim.InputError, match=message):
        huim.read(source)


def test_long_unsorted_baskets():
    items = np.random.default_rng(0).integers(0, 50_000, 300_000)
    assert baskets(huim.read([items])) == [dict(zip(*np.unique(items, return_counts=True), strict=True))]


def test_quantities_with_prices():
    data = huim.read([{1: 2, 2: 3}], prices={"1": 0.5, 2: -1, 3: 9})
    assert (baskets(data), data.catalogue.unit_profits) == ([{1: 1, 2: -3}], (Decimal("0.5"), -1))
    with pytest.raises(huim.InputError, match="no value for 2"):
        huim.read([{1: 2, 2: 3}], prices={1: 5})


def test_transactions_are_read_only_and_pass_through():
    data = huim.read([{"a": 1}])
    assert huim.read(data) is data
    assert not any(array.flags.writeable for array in data.baskets[:3])


def test_codes_of_labels_and_names(read):
    data = read("order,sku,product\n1,39,Whole Milk\n1,40,Tea\n1,41,Tea\n1,7,Jam\n1,8,Egg\n1,9,Ham\n")
    assert data.catalogue.codes_of([39, "39", " 39", "Whole Milk", 7.0]) == [3, 3, 3, 3, 0]
    with pytest.raises(huim.QueryError, match="Did you mean 'Whole Milk'"):
        data.catalogue.codes_of(["whole mlk"])
    with pytest.raises(huim.QueryError, match=r"2 items are named 'Tea'.*'40', '41'"):
        data.catalogue.codes_of(["Tea"])
