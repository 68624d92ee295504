"""Categories as further items. `parents` gives each code's parent, or -1; categories come after all items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from huim.compiled import inlined, kernel
from huim.compiled.primitives import lowest_bit
from huim.search.data import Baskets
from huim.support.arrays import Flags, Ints
from huim.support.machine import require_memory


class Tree(NamedTuple):
    """The categories of some baskets, by code.

    A category *covers* its children if it is in every basket that has one, and earns there at least their
    gains. A bound that counts it can then leave them out. Only a loss or a shard's cut prevents that.
    """

    parents: Ints
    levels: Ints  # only codes of one level go together
    depths: Ints  # how many ancestors each has
    covers: Flags


def depths_of(parents: Ints) -> Ints:
    """Return how many ancestors each code has."""
    depths, above = (parents >= 0).astype(np.int64), parents.copy()
    while len(rest := np.flatnonzero(above >= 0)):  # each step doubles the distance
        depths[rest] += depths[above[rest]]
        above[rest] = above[above[rest]]
    return depths


def under(parents: Ints, codes: Sequence[int]) -> list[int]:
    """Return these codes and all their descendants."""
    marked = np.zeros(len(parents) + 1, bool)  # the last stands for no parent
    marked[list(codes)] = True
    while (joining := marked[parents] & ~marked[:-1]).any():
        marked[:-1] |= joining
    return np.flatnonzero(marked).tolist()


def with_categories(baskets: Baskets, parents: Ints) -> Baskets:
    """Add to each basket the categories of its items. Each earns what its items there earn."""
    parents = np.ascontiguousarray(parents, np.int64)
    most = len(baskets.items) + int(depths_of(parents).astype(np.int32)[baskets.items].sum())
    require_memory(12 * most)
    starts, items, utilities = (
        np.zeros_like(baskets.starts),
        np.empty(most, np.int32),
        np.empty(most, np.int64),
    )
    first = int(parents.min(where=parents >= 0, initial=len(parents)))
    sums, bits, groups = (np.zeros(((len(parents) - first) >> shift) + 1, np.int64) for shift in (0, 6, 12))
    _add_categories(
        baskets, parents, first, sums, bits, groups, Baskets(starts, items, utilities, len(parents))
    )
    return Baskets(starts, items[: starts[-1]], utilities[: starts[-1]], len(parents))


def tree_of(baskets: Baskets, parents: Ints, levels: Ints | None) -> tuple[Tree, Ints]:
    """Return the tree of baskets that have their categories, and each code's TWU, counting money once."""
    parents = np.ascontiguousarray(parents, np.int64)
    levels = np.zeros_like(parents) if levels is None else np.ascontiguousarray(levels, np.int64)
    twu, own = np.zeros((2, len(parents) + 1), np.int64)
    covers, last_basket = np.ones(len(parents) + 1, bool), np.full(len(parents) + 1, -1)
    _weigh(baskets, np.where(parents < 0, len(parents), parents), own, last_basket, covers, twu)
    return Tree(parents, levels, depths_of(parents), covers[:-1]), twu[:-1]


@inlined
def conflict(tree: Tree, first: int, second: int) -> bool:
    """Tell whether two different codes cannot be in one itemset."""
    if tree.levels[first] != tree.levels[second]:
        return True
    lower, upper = (first, second) if tree.depths[first] > tree.depths[second] else (second, first)
    for _ in range(tree.depths[lower] - tree.depths[upper]):
        lower = tree.parents[lower]
    return lower == upper


@kernel
def _add_categories(
    baskets: Baskets, parents: Ints, first: int, sums: Ints, bits: Ints, groups: Ints, longer: Baskets
) -> None:
    """A basket's categories are marked in `bits`, and its used words in `groups`, so they come out sorted."""
    size = 0
    for basket in range(len(baskets.starts) - 1):
        for entry in range(baskets.starts[basket], baskets.starts[basket + 1]):
            item, utility = baskets.items[entry], baskets.utilities[entry]
            longer.items[size], longer.utilities[size] = item, utility
            size += 1
            parent = parents[item]
            while parent >= 0:
                category = parent - first
                sums[category] += utility
                bits[category >> 6] |= 1 << (category & 63)
                groups[category >> 12] |= 1 << (category >> 6 & 63)
                parent = parents[parent]
        for group, words in enumerate(groups):
            groups[group] = 0
            while words:
                word = group << 6 | lowest_bit(words)
                category = word << 6 | lowest_bit(bits[word])
                longer.items[size], longer.utilities[size] = first + category, sums[category]
                size += 1
                sums[category] = 0
                bits[word] &= bits[word] - 1
                words &= words - (bits[word] == 0)
        longer.starts[basket + 1] = size


@kernel
def _weigh(baskets: Baskets, parents: Ints, own: Ints, last_basket: Ints, covers: Flags, twu: Ints) -> None:
    """A code's `own` part is its utility less its children's gains. No itemset earns more than those."""
    for basket in range(len(baskets.starts) - 1):
        begin, end = baskets.starts[basket], baskets.starts[basket + 1]
        items, utilities = baskets.items[begin:end], baskets.utilities[begin:end]
        for i, item in enumerate(items):
            own[item], last_basket[item] = utilities[i], basket
        for i, item in enumerate(items):
            parent = parents[item]
            is_present = last_basket[parent] == basket
            left = own[parent] - max(0, utilities[i])
            own[parent] = left * is_present
            covers[parent] &= is_present & (left >= 0)
        most = 0
        for item in items:
            most += max(0, own[item])
        for item in items:
            twu[item] += most
