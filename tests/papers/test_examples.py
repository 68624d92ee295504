"""The papers' worked examples, with the corrections that docs/algorithms.md lists."""

import numpy as np
import pytest

import huim
from huim.search.lists import SETTINGS
from huim.search.lists.engine import emmu_table
from huim.search.lists.first import Ranking, first_lists
from huim.search.lists.pairs import pair_table
from huim.search.lists.stages import Crew
from tests.reference import rows

# Tables I and II of the EAHUI-Miner paper
QUANTITIES = [
    {"b": 1, "c": 2, "d": 1, "g": 1},
    {"a": 4, "b": 1, "c": 3, "d": 1, "e": 1},
    {"a": 4, "c": 2, "d": 1},
    {"c": 2, "e": 1, "f": 1},
    {"a": 5, "b": 2, "d": 1, "e": 2},
    {"a": 3, "b": 4, "c": 1, "f": 2},
    {"d": 1, "g": 5},
]
PRICES = {"a": 1, "b": 2, "c": 1, "d": 5, "e": 4, "f": 3, "g": 1}
BASKETS = [{item: quantity * PRICES[item] for item, quantity in basket.items()} for basket in QUANTITIES]

# Definition 6 of the FMHUI paper
MMU = {"a": 25, "b": 30, "c": 17, "d": 28, "e": 22, "f": 15}


def finished(stages):
    crew = Crew(stages)
    while crew.result is None:
        crew.step()
    return crew.result


@pytest.fixture(scope="module")
def first():
    """The first lists in alphabetical order, which the paper's examples use."""
    baskets = huim.read(BASKETS).baskets
    ranking = Ranking(np.arange(7), [(0, 7)], np.bincount(baskets.items)[None])
    return finished(first_lists(baskets, ranking))


@pytest.mark.parametrize("algorithm", SETTINGS)
def test_the_answer_at_30(algorithm):
    result = huim.mine(BASKETS, min_utility=30, algorithm=algorithm)
    assert rows(result) == [(("a", "b", "d", "e"), 37, 2), (("a", "d", "e"), 31, 2)]


def test_the_utilities_in_the_text():
    utilities = {"".join(row.itemset): row.utility for row in huim.mine(BASKETS, algorithm="eahui")}
    assert (utilities["ad"], utilities["abc"], utilities["cd"]) == (28, 21, 7 + 8 + 7)


def test_the_list_of_d_has_the_entries_of_table_iii(first):
    start = first.heads.starts[3]
    tids, itemutils, rutils = (column[start : start + 3].tolist() for column in first.entries)
    assert (tids, itemutils, rutils) == ([0, 1, 2], [5, 5, 5], [1, 4, 0])


def test_the_pair_tables(first):
    starts, pairs = finished(pair_table(first, 0))
    table = {
        "abcdefg"[x] + "abcdefg"[pairs.items[pair]]: (pairs.eucs[pair], pairs.rtwu[pair], pairs.escs[pair])
        for x in range(7)
        for pair in range(starts[x], starts[x + 1])
    }
    assert [table[pair][0] for pair in ("ab", "ac", "bc", "ad")] == [58, 47, 46, 51]
    assert table["cd"] == (39, (2 + 5 + 1) + (3 + 5 + 4) + (2 + 5), 3)
    assert "ag" not in table


def test_rtwu_counts_the_items_between_the_pair():
    # The order is x, z, y. Skipping the join of x with y would lose the only answer.
    baskets = [{"x": 1, "y": 1, "z": 10}, {"z": 1}, {"y": 2}]
    assert rows(huim.mine(baskets, min_utility=12, algorithm="eahui")) == [(("x", "y", "z"), 12, 1)]


def test_the_emmu_table():
    assert emmu_table(np.array([MMU[item] for item in "aecbd"])).tolist() == [17, 17, 17, 28, 28]


@pytest.mark.parametrize(("plain", "with_support"), [("fmhui", "sfmhui"), ("mhui", "smhui")])
def test_a_valuable_itemset_may_be_rare(plain, with_support):
    # The paper's tables are not in its text. These baskets have what it says of them: {a,f} is 18, once in 6.
    baskets = [{"a": 10, "f": 8}, *[{"a": 1, "d": 1}] * 2, *[{"b": 1, "c": 6, "e": 1}] * 3]
    assert ("a", "f") in huim.mine(baskets, item_min_utility=MMU, algorithm=plain)
    frequent = huim.mine(baskets, item_min_utility=MMU, min_support=2, algorithm=with_support)
    assert ["".join(row.itemset) for row in frequent] == ["bce", "bc", "ce", "c"]


@pytest.mark.parametrize("algorithm", ["mhui", "smhui", "fmhui", "sfmhui"])
def test_an_item_below_its_own_threshold_is_kept(algorithm):
    result = huim.mine([{"a": 3, "b": 3}], item_min_utility={"a": 100, "b": 6}, algorithm=algorithm)
    assert rows(result) == [(("a", "b"), 6, 1)]
