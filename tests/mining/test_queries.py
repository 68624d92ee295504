"""What each option means, and what a wrong one is told."""

import re
from decimal import Decimal
from fractions import Fraction

import pytest

import huim
from tests.reference import rows

SHOP = [
    {"tea": 4, "milk": 1},
    {"tea": 4, "milk": 2, "jam": 3},
    {"tea": 2, "bread": 6, "jam": 3},
    {"bread": 5},
]


def test_a_loss_does_not_hide_the_rest():
    baskets = [{1: 10, 2: 10, 3: -15}] * 2
    assert rows(huim.mine(baskets, min_utility=30)) == [((1, 2), 40, 2)]
    assert rows(huim.mine(baskets, min_utility=30, kind="closed")) == []


def test_repeated_items_add_up(tmp_path):
    (file := tmp_path / "in.txt").write_text("1 1 2:13:5 5 3\n1 2:7:4 3\n")
    assert rows(huim.mine(file, min_utility=10)) == [(("1", "2"), 20, 2), (("1",), 14, 2)]


def test_one_more_item_does_not_settle_maximality():
    baskets = [{"a": 10}, {"a": 1, "b": 1, "c": 9}]
    assert rows(huim.mine(baskets, min_utility=11, kind="maximal")) == [(("a", "b", "c"), 11, 1)]


@pytest.mark.parametrize("baskets", [[], [{}], [{}, {}]])
@pytest.mark.parametrize(
    "query", [{}, {"min_utility": 0}, {"top_k": 3}, {"min_utility": 1, "kind": "maximal"}]
)
def test_no_data(baskets, query):
    result = huim.mine(baskets, **query)
    assert (len(result), result.complete, huim.count(baskets, **query)) == (0, True, 0)
    assert "no items" in result.notes[0]


def test_one_basket_and_equal_baskets():
    assert huim.count([dict.fromkeys(range(20), 1)], min_utility=0) == 2**20 - 1
    assert rows(huim.mine([{1: 2, 2: 3}] * 1000, min_utility=3000)) == [
        ((1, 2), 5000, 1000),
        ((2,), 3000, 1000),
    ]


def test_counts_past_32_bits():
    assert huim.count([dict.fromkeys(range(32), 1), {32: 1, 33: 1}], min_utility=1) == 2**32 + 2


def test_totals_near_the_limit():
    baskets = [{1: 2**59, 2: 2**59 + 1}, {1: 2**59, 2: -(2**59)}]
    assert rows(huim.mine(baskets, top_k=2)) == [((1, 2), 2**60 + 1, 2), ((1,), 2**60, 2)]
    assert huim.count(baskets, min_utility=10**30) == 0


def test_the_overview_says_what_it_asked():
    result = huim.mine(SHOP)
    assert result.stats.options == {"top_k": 100, "min_length": 2, "max_length": 4, "min_support": 2}
    assert rows(result) == [(("jam", "tea"), 12, 2), (("milk", "tea"), 11, 2)]
    assert rows(huim.mine(SHOP, **result.stats.options)) == rows(result)
    assert huim.mine([{1: 1}] * 2001).stats.options["min_support"] == 3


def test_only_mine_assumes_a_top_100():
    baskets = [dict.fromkeys(range(8), 1)]
    assert len(huim.mine(baskets, min_length=1)) == 100
    assert huim.mine(baskets, min_length=1).stats.assumed == ("top_k",)
    assert huim.count(baskets) == sum(map(len, huim.stream(baskets))) == 255
    assert len(huim.mine(baskets, algorithm="fhm")) == 255


@pytest.mark.parametrize(
    "support", [7, "7", 7.0, 0.28, "0.28", "28%", Decimal("0.28"), Fraction(7, 25), "24.1 %"]
)
def test_shares_are_exact(support):
    baskets = [{"a": 1, "b": 1}] * 6 + [{"a": 1}] + [{}] * 18
    assert rows(huim.mine(baskets, min_support=support)) == [(("a",), 7, 7)]


def test_percentages_are_of_all_gains_before_exclude():
    baskets = [{"a": 50, "b": 10, "loss": -500}, {"c": 11, "d": 29}]
    assert rows(huim.mine(baskets, min_utility="10.1%", exclude=["a", "d"])) == [(("c",), 11, 1)]


def test_thresholds_between_units_round_up():
    baskets = [{"a": 0.1}, {"a": 0.2}]
    assert rows(huim.mine(baskets, min_utility=0.3)) == [(("a",), Decimal("0.3"), 2)]
    assert huim.count(baskets, min_utility="0.3000001") == 0


@pytest.mark.parametrize(
    ("bond", "passes"), [(Fraction(1, 3), True), (1 / 3, True), (0.3333333333333334, False)]
)
def test_bond_is_exact(bond, passes):
    assert huim.count([{1: 1, 2: 1}, {1: 1}, {2: 1}], min_bond=bond, min_length=2) == passes


def test_one_label_or_several_as_text_or_number():
    baskets = [{39: 1, 40: 1}]
    assert {huim.count(baskets, include=label) for label in (39, "39", [39, "39"], {39})} == {2}


def test_a_threshold_table_may_list_more_than_was_sold():
    result = huim.mine(SHOP, item_min_utility={"tea": 12, "caviar": 1}, min_utility=99)
    assert rows(result) == [(("jam", "tea"), 12, 2)]
    assert "'caviar'" in result.notes[0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"min_utility": -1}, "cannot be negative"),
        ({"min_utility": "1,000"}, "plain number"),
        ({"min_utility": float("nan")}, "plain number"),
        ({"min_utility": "1e999999999"}, "plain number"),
        ({"min_utility": True}, "plain number"),
        ({"min_support": 2.5}, "number of baskets"),
        ({"min_support": "101%"}, "up to 100%"),
        ({"min_bond": 2}, "from 0 to 1"),
        ({"top_k": 0}, "from 1 up"),
        ({"threads": 0}, "from 1 up"),
        ({"threads": 10**6}, "at most"),
        ({"time_limit": -1}, "cannot be negative"),
        ({"min_length": 3, "max_length": 2}, "`min_length=3` is above `max_length=2`"),
        ({"include": ["tea"], "exclude": ["tea"]}, "'tea' cannot be in both"),
        ({"include": ["tea", "jam"], "max_length": 1}, "more than `max_length=1`"),
        ({"include": ["mlk"]}, "Did you mean 'milk'"),
        ({"exclude": "Tea"}, "Did you mean 'tea'"),
        ({"kind": "close"}, "Did you mean 'closed'"),
        ({"kind": "maximal"}, "needs a threshold"),
        ({"minutility": 3}, "Did you mean 'min_utility'"),
        ({"algorithm": "efim"}, "choices are auto"),
        ({"algorithm": "eahui", "min_support": 2}, "no `min_support`.*sfmhui"),
        ({"algorithm": "fmhui", "top_k": 2}, 'no `top_k`. Use `algorithm="auto"`'),
        ({"item_min_utility": {"tea": 1}}, "no threshold for 'bread', 'jam', 'milk'"),
        ({"item_min_utility": {"tee": 1}, "min_utility": 1}, "Did you mean 'tea'"),
        ({"item_min_utility": {"tea": -1}, "min_utility": 1}, "cannot be negative"),
        ({"glmu": 1}, "needs `beta`"),
        ({"beta": 1, "min_utility": 1}, "both set the thresholds"),
    ],
)
def test_bad_options(query, message):
    for ask in (huim.mine, huim.count, huim.stream):
        with pytest.raises(huim.QueryError, match=message):
            ask(SHOP, **query)


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ({"min_utility": 13}, "Nothing reaches `min_utility=13`.* earns 12"),
        ({"min_utility": 1, "min_support": 4}, "Nothing passes `min_support=4`"),
        ({"min_length": 4}, "Nothing passes `min_length=4`"),
        ({"include": ["milk", "bread"]}, "Nothing passes `include="),
        ({"min_length": 5, "min_support": 5}, "`min_support=5` and `min_length=5`"),
    ],
)
def test_an_empty_answer_says_what_was_too_strict(query, note):
    assert re.search(note, huim.mine(SHOP, **query).notes[0])


def test_more_included_items_than_any_basket_has():
    assert huim.count([{item: 1} for item in range(20)], include=range(20)) == 0
