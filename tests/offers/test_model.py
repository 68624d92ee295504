"""Each compiled or vectorised step of the model, against plain Python."""

import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import huim
from huim.analysis.offers import candidates, pairs, scorer
from huim.analysis.offers.candidates import CANDIDATES, CLUES, NEIGHBOURS, SEARCHED, SEARCHED_EACH
from huim.analysis.offers.history import history_of
from huim.analysis.offers.sales import quiz, sales_of
from tests.offers.shops import dated, paired, random_baskets


def history_and_baskets(baskets):
    data = huim.read(dated([{item: abs(amount) + 1 for item, amount in one.items()} for one in baskets]))
    sales = sales_of(data, data.attributes.moments)
    history = history_of(sales, np.ones(sales.n_items, bool))
    return history, [part.tolist() for part in np.split(history.items, history.starts[1:-1])], sales


def test_affinity_is_a_ridge_regression_on_the_other_items():
    history, baskets, sales = history_and_baskets(random_baskets(3, size=400))
    core = np.flatnonzero(history.pairs.places >= 0)
    held = np.array([[item in basket for item in core] for basket in baskets], float)
    lengths = held.sum(axis=1)
    weights = lengths**-0.75 * sales.recency(0.25, least=0.25)[sales.lengths > 1]
    held *= np.sqrt(weights * lengths.sum() / (weights @ lengths))[:, None]
    affinities = history.pairs.affinities.reshape(len(core), len(core))
    for place in range(len(core)):
        others = np.delete(held, place, axis=1)
        ridge = pairs.RIDGE * np.eye(len(core) - 1)
        fitted = np.linalg.solve(others.T @ others + ridge, others.T @ held[:, place])
        assert affinities[:, place] == pytest.approx(np.insert(fitted, place, 0), abs=1e-3)


def plain_clues(history, baskets, cart):
    """Return the first five clues of every item that the cart's neighbours hold."""
    overlaps, newest = Counter(), max(SEARCHED_EACH, SEARCHED // (len(cart) + 3))
    for item in cart:
        for number in [number for number, basket in enumerate(baskets) if item in basket][:newest]:
            overlaps[number] += float(history.rarities[item])
    likeness = {number: overlap / history.rarities[cart].sum() for number, overlap in overlaps.items()}
    near = {number: like**3 * history.weights[number] for number, like in likeness.items()}
    votes, closest = defaultdict(lambda: np.zeros(3)), Counter()
    for number in sorted(near, key=lambda number: (-np.float32(near[number]), number))[:NEIGHBOURS]:
        like, length = likeness[number], len(baskets[number])
        for item in baskets[number]:
            votes[item] += like / length, near[number], like**6 / length**1.5
            closest[item] = max(closest[item], like * min(1, len(cart) / length) ** 0.5)
    places, size, table, _ = history.pairs
    clues, sums = {}, sum(votes.values())
    for item in votes.keys() - set(cart):
        affinity = sum(
            table[places[one] * size + places[item]] for one in cart if min(places[[one, item]]) >= 0
        )
        first = math.copysign(math.log1p(200 * abs(affinity)), affinity)
        clues[item] = [first, *np.log(votes[item] / sums + 1e-4), closest[item]]
    return clues


@pytest.mark.parametrize(("seed", "size"), [(0, 5), (1, 80), (2, 80), (5, 600), (6, 4000)])
def test_clues(seed, size, monkeypatch):
    monkeypatch.setattr(pairs, "CORE", 6)
    history, baskets, sales = history_and_baskets(random_baskets(seed, size))
    carts = quiz(sales, 8).carts
    found = np.full((carts.size, CANDIDATES), -1, np.int32)
    clues = np.zeros((carts.size, CANDIDATES, CLUES), np.float32)
    groups, work = np.arange(sales.n_items, dtype=np.int32), candidates.workspace(history)
    candidates.describe_carts(history, carts.starts, carts.items, groups, work, found.ravel(), clues.ravel())
    for cart, items, rows in zip(np.split(carts.items, carts.starts[1:-1]), found, clues, strict=True):
        expected = plain_clues(history, baskets, cart.tolist())
        assert sorted(items[items >= 0]) == sorted(expected)
        for item, row in zip(items[items >= 0], rows, strict=False):
            assert row[:5] == pytest.approx(expected[item], abs=2e-3)


def test_slope_is_that_of_the_surprise():
    chance = np.random.default_rng(0)
    clues, answers = chance.normal(size=(6, 4, CLUES)), chance.integers(3, size=6)
    lessons = scorer.Lessons(clues, np.arange(4) < chance.integers(3, 5, size=(6, 1)), answers)
    cuts = np.cumsum([CLUES, CLUES * scorer.UNITS, scorer.UNITS])
    weights = chance.normal(size=cuts[-1] + scorer.UNITS) / 4

    def surprise(weights):
        network = scorer.Scorer(*np.split(weights, cuts))
        scores = np.array([[scorer.log_chance(network, row) for row in cart] for cart in clues])
        return np.mean(np.log((np.exp(scores) * lessons.is_filled).sum(axis=1)) - scores[range(6), answers])

    slope = scorer._slope(scorer.Scorer(*np.split(weights, cuts)), lessons)
    for at in [0, *cuts, *random.Random(0).sample(range(len(weights)), 8)]:
        step = 1e-5 * (np.arange(len(weights)) == at)
        assert slope[at] == pytest.approx(
            (surprise(weights + step) - surprise(weights - step)) / 2e-5, abs=1e-5
        )


def test_learning_beats_the_prior_where_the_season_changes(monkeypatch):
    chance = random.Random(0)
    baskets = [{f"gift {chance.randrange(30)}": 1, f"card {n // 150}": 1} for n in range(3000)]
    sales = huim.read(dated(baskets[:2950]))

    def share_of_newest_card():
        rows = huim.offers(sales, per_item=1).filter("item like 'gift%'").to_polars()
        return (rows["offer"] == "card 19").mean()

    learned = share_of_newest_card()
    monkeypatch.setattr(scorer, "FEWEST_BASKETS", 10**9)
    assert learned > max(0.8, share_of_newest_card())


def test_pairs_take_no_more_memory_past_the_core(monkeypatch):
    monkeypatch.setattr(pairs, "CORE", 10)
    offers = huim.offers(paired(400), per_item=1)
    assert len(offers.recommender.model.history.pairs.affinities) == 100
    refills = offers.filter("item like 'device%'")
    assert [row["offer"] for row in refills] == [row["item"].replace("device", "refill") for row in refills]
