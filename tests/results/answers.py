"""Answers made from the brute-force reference, so that these tests need no search."""

import random
from decimal import Decimal

import numpy as np
import polars as pl

from huim.data.catalogue import Catalogue
from huim.data.findings import Stats
from huim.data.transactions import plain_transactions
from huim.results.itemsets import Itemsets
from huim.search.data import Baskets, Found, code_type
from huim.support.arrays import starts_of
from tests import reference

AWKWARD = [
    "<script>alert(1)</script>",
    "<r><t>x</t></r>",
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "a;=1+1",
    "[bold]x",
    "\x1b[31mred\x1b]0;title\x07",
    "\x9b2J",
    'say "hi", twice',
    "back\\slash",
    "two\nlines",
    "tab\tbed",
    "crème brûlée 🍮",
    "00123",
    "#UTIL:",
    "{}",
    "long " * 30,
]


def answer(labels, seed=0, scale=0, names=None, baskets=6, threads=2, largest=10**6):
    """Return every itemset of some random baskets, losses included, and the rows that it should have."""
    rng, labels = random.Random(seed), pl.Series(sorted(labels))
    data = [
        {item: rng.randint(-largest // 4, largest) // 10 ** rng.randint(0, 6) for item in sorted(items)}
        for items in (
            rng.sample(range(len(labels)), rng.randint(1, min(len(labels), 7))) for _ in range(baskets)
        )
    ]
    rows = reference.mine(data, min_utility=-(2**62))
    transactions = plain_transactions(
        Baskets(
            *_runs(data, np.int32), np.array([u for b in data for u in b.values()], np.int64), len(labels)
        ),
        Catalogue(labels, scale, None if names is None else pl.Series(names)),
    )
    found = Found(
        *_runs([row[0] for row in rows], code_type(len(labels))),
        np.array([row[1] for row in rows], np.int64),
        np.array([row[2] for row in rows], np.int32),
    )
    expected = [
        {
            "itemset": [labels[item] for item in items],
            "length": len(items),
            "utility": Decimal(utility).scaleb(-scale),
            "count": count,
            "support": count / baskets,
            **({} if names is None else {"names": [names[item] for item in items]}),
        }
        for items, utility, count in rows
    ]
    return Itemsets(found, transactions, Stats("auto", 0, 0.0, threads, {"min_utility": 0})), expected


def _runs(runs, kind):
    return starts_of(np.array([len(run) for run in runs], int)), np.array(
        [i for run in runs for i in run], kind
    )
