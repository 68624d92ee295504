"""A `KeyedValues` without Spark, so that thousands of sharded searches run in seconds."""

import pickle
from collections import defaultdict

import numpy as np
import polars as pl

from huim.spark import baskets
from huim.spark.values import REPORT


class InMemory:
    is_kept = True

    def __init__(self, pairs):
        self.pairs = pickle.loads(pickle.dumps(list(pairs)))

    def values(self):
        return [value for key, value in self.pairs if key != REPORT]

    def map(self, step):
        return InMemory(out for value in self.values() for out in step(value))

    def group(self, keys, step):
        groups = defaultdict(list)
        for key, value in self.without([REPORT]).pairs:
            assert 0 <= key < keys
            groups[key].append(value)
        return InMemory(out for key, values in groups.items() for out in step(key, iter(values)))

    def merged(self, step):
        return list(step(value for _, value in self.pairs)) if self.pairs else []

    def without(self, keys):
        return InMemory(pair for pair in self.pairs if pair[0] not in keys)

    def plus(self, pairs):
        return InMemory([*self.pairs, *pairs])

    def reports(self):
        return [value for key, value in self.pairs if key == REPORT]

    def keep(self):
        return self

    def free(self):
        pass


def spread(data, seed=0):
    """Deal the lines of `Transactions` into pieces at random, and gather them as Spark would."""
    starts, items, units, _ = data.baskets
    rows = np.repeat(np.arange(len(data)), np.diff(starts))
    pieces = []
    for lines in np.array_split(np.random.default_rng(seed).permutation(len(items)), 3):
        orders, positions = np.unique(rows[lines], return_inverse=True)
        ids = pl.DataFrame({"id": orders.astype(str) if seed % 2 else orders, "has_sale": True})
        pieces.append(
            (
                0,
                baskets.Piece(
                    ids, data.catalogue.labels, positions, items[lines], units[lines], data.catalogue.scale
                ),
            )
        )
    return baskets.gather(InMemory(pieces), len(items), data.catalogue)
