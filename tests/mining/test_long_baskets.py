"""Baskets with far too many subsets to list. The answers follow by reasoning; a hang meets the limit."""

import functools
import random
from itertools import combinations, islice
from math import comb

import pytest

import huim
from tests import reference
from tests.reference import rows

mine = functools.partial(huim.mine, time_limit=120)

_rng = random.Random(0)
ORDINARY = [{item: _rng.randint(1, 9) for item in _rng.sample(range(400), 4)} for _ in range(300)]
EQUAL = dict.fromkeys(range(200), 100)
VARIED = {item: 100 + item**2 for item in range(200)}
ALL = tuple(range(200))


def without(*items):
    return tuple(item for item in ALL if item not in items)


@pytest.mark.parametrize("copies", [1, 2])
def test_top_k(copies):
    total = sum(VARIED.values())
    expected = [
        (without(*out), copies * (total - sum(map(VARIED.get, out))), copies) for out in ((), (0,), (1,))
    ]
    assert rows(mine(ORDINARY + [VARIED] * copies, top_k=3)) == expected


@pytest.mark.parametrize("copies", [1, 2])
def test_top_k_among_ties(copies):
    shorter = [*combinations(ALL, 199), *islice(combinations(ALL, 198), 299)]
    assert [row[0] for row in rows(mine(ORDINARY + [EQUAL] * copies, top_k=500))] == [ALL, *shorter]


def test_top_k_among_ties_of_one_length():
    found = rows(mine([*ORDINARY, EQUAL], top_k=50, max_length=10))
    assert found == [(items, 1000, 1) for items in islice(combinations(ALL, 10), 50)]


def test_a_basket_of_thousands():
    basket = {item: 1 + item for item in range(3000)}
    total = sum(basket.values())
    assert [row[1] for row in rows(mine([basket], top_k=5))] == [total - out for out in (0, 1, 2, 3, 3)]


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("copies", [1, 2])
def test_closed_and_maximal(kind, copies):
    assert rows(mine(ORDINARY + [EQUAL] * copies, min_utility=2000, kind=kind)) == [
        (ALL, 20000 * copies, copies)
    ]


def test_maximal_with_losses_elsewhere_and_a_bond():
    baskets = [EQUAL, *({item: -1} for item in ALL)]
    assert rows(mine(baskets, min_utility=2000, kind="maximal", min_bond=0.001)) == [(ALL, 20000, 1)]


def test_length_and_support_prune():
    assert huim.count([EQUAL], min_utility=300, max_length=3) == comb(200, 3)
    shared = [{item: value + 100 for item, value in basket.items() if item < 200} for basket in ORDINARY]
    found = {row[0] for row in rows(mine([*ORDINARY, EQUAL], min_utility=100, min_support=2))}
    assert found == set(reference.occurring(shared))


def test_overview_of_two_equal_baskets():
    assert rows(mine([EQUAL] * 2)) == [(items, 800, 2) for items in islice(combinations(ALL, 4), 100)]


def test_a_basket_and_its_refund():
    baskets = [VARIED, {item: -value for item, value in VARIED.items()}, {1000: 5}]
    assert rows(mine(baskets)) == [(items, 0, 2) for items in islice(combinations(ALL, 2), 100)]
    assert rows(mine(baskets, top_k=3)) == [((1000,), 5, 1), ((0,), 0, 2), ((1,), 0, 2)]
    assert rows(mine(baskets, kind="closed")) == [((1000,), 5, 1), (ALL, 0, 2)]


@pytest.mark.parametrize(("k", "min_length"), [(10, 1), (2000, 1), (100, 20)])
def test_zeros_that_tie(k, min_length):
    baskets = [{**dict.fromkeys(range(60), 0), 60: 5}]
    in_order = (zeros for size in range(min_length - 1, 60) for zeros in combinations(range(60), size))
    assert rows(mine(baskets, top_k=k, min_length=min_length)) == [
        ((*z, 60), 5, 1) for z in islice(in_order, k)
    ]


@pytest.mark.parametrize("seed", range(12))
def test_wide_levels_agree_with_the_utility_lists(seed):
    """Brute force cannot reach levels of over 63 items that all lie in one basket; the other engine can."""
    rng = random.Random(seed)
    core = rng.sample(range(150), 90)
    baskets = [{item: rng.randint(20, 400) for item in core + rng.sample(range(150), 5)} for _ in range(3)]
    baskets += [{item: rng.randint(0, 9) for item in rng.sample(range(150), 20)} for _ in range(20)]
    top = mine(baskets, top_k=300)
    listed = mine(baskets, min_utility=rows(top)[-1][1], algorithm="eahui")
    assert rows(top) == rows(listed)[:300]
