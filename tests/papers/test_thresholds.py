from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest

import huim

BASKETS = [{"a": 6, "b": 1, "c": 0}, {"a": 9, "d": -8}, {"d": 12}]


def test_the_unit_profit_is_the_greatest_common_divisor():
    assert huim.item_thresholds(BASKETS, beta=10, glmu=20) == {"a": 30, "b": 20, "c": 20, "d": 40}


def test_a_price_table_takes_its_place():
    data, profits = huim.read(BASKETS), tuple(map(Decimal, ["1.5", "1", "9", "-4"]))
    priced = replace(data, catalogue=replace(data.catalogue, unit_profits=profits))
    assert huim.item_thresholds(priced, beta=10, glmu=12) == {"a": 15, "b": 12, "c": 90, "d": 12}


@pytest.mark.parametrize("beta", [1.1, "1.1", Decimal("1.1"), Fraction(11, 10)])
def test_amounts_are_exact_and_round_up(beta):
    baskets = [{"a": 1.1, "b": 0.07, "c": 0.01}, {"a": 2.2}]
    expected = {"a": Decimal("1.21"), "b": Decimal("0.08"), "c": Decimal("0.03")}
    assert huim.item_thresholds(baskets, beta=beta, glmu=0.021) == expected


def test_glmu_may_be_a_share_of_the_gains():
    assert set(huim.item_thresholds(BASKETS, beta=0, glmu="10%").values()) == {3}


@pytest.mark.parametrize("bad", [-1, "many", float("nan"), float("inf"), "1e999999999", None, True])
def test_bad_numbers_are_refused(bad):
    with pytest.raises(huim.QueryError, match="`beta`"):
        huim.item_thresholds(BASKETS, beta=bad, glmu=1)
    with pytest.raises(huim.QueryError, match="`glmu`"):
        huim.item_thresholds(BASKETS, beta=1, glmu=bad)
