"""Random baskets, and answers made by brute force so that these tests do not depend on the search."""

import random
from pathlib import Path

import numpy as np

import huim
from huim.data.findings import Stats
from huim.results.itemsets import Itemsets
from huim.search.data import Found, code_type
from huim.support.arrays import starts_of
from tests import reference

GROCERIES = Path(__file__).parents[2] / "examples" / "groceries.csv"


def random_baskets(seed):
    """Common and rare items, with losses and zeros, in up to a few thousand baskets."""
    chance = random.Random(seed)
    odds = {item: chance.choice([0.8, 0.4, 0.1, 0.002]) for item in "abcdefg"[: chance.randint(2, 7)]}
    lowest = chance.choice([1, 0, -4, -9])
    size = chance.choice([1, 3, 10, 63, 64, 65, 200, 4200 if seed % 4 == 0 else 30])
    baskets = [{i: chance.randint(lowest, 9) for i in odds if chance.random() < odds[i]} for _ in range(size)]
    for _ in range(chance.randint(1, 2)):
        baskets.insert(chance.randint(0, size), {item: chance.randint(1, 9) for item in odds})
    return baskets


def holders(baskets, items):
    return [basket for basket in baskets if all(item in basket for item in items)]


def utility(baskets, items):
    return sum(basket[item] for basket in baskets for item in items)


def answer(baskets, itemsets=None, threads=1):
    """Return these itemsets, or else every one that occurs, losses too, as a result."""
    transactions = huim.read(baskets)
    itemsets = list(reference.occurring(baskets) if itemsets is None else itemsets)
    held = [holders(baskets, items) for items in itemsets]
    codes = [code for items in itemsets for code in sorted(transactions.catalogue.codes_of(list(items)))]
    found = Found(
        starts_of(np.array([len(items) for items in itemsets], np.int64)),
        np.array(codes, code_type(len(transactions.catalogue.labels))),
        np.array([int(u * 10**transactions.catalogue.scale) for u in map(utility, held, itemsets)], np.int64),
        np.array(list(map(len, held)), np.int32),
    )
    found = found.take(np.argsort(-found.utilities, kind="stable"))
    return Itemsets(found, transactions, Stats("auto", 0, 0.0, threads, {}))
