"""The bond: the baskets with all of an itemset, over those with any of it. It falls as items are added."""

from fractions import Fraction

import numpy as np

from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import count_bits
from huim.search.data import Baskets
from huim.search.projection.state import Constraints, Cover
from huim.support.arrays import Ints, starts_of


def whole_numbers(min_bond: Fraction, n_baskets: int) -> tuple[int, int, int]:
    """Return `Constraints.bond`: the same test in numbers that cannot overflow.

    No bond lies between `min_bond` and the nearest fraction with a denominator that a bond can have.
    """
    near = min_bond.limit_denominator(max(1, n_baskets))
    return near.numerator, near.denominator, int(near < min_bond)


def columns(baskets: Baskets) -> tuple[Ints, Ints, Ints]:
    """Return each item's baskets as bits, skipping empty words: `Cover.starts`, `places` and `words`."""
    starts = starts_of(
        np.minimum(np.bincount(baskets.items, minlength=baskets.n_items), baskets.size // 64 + 1)
    )
    places, words = np.zeros((2, starts[-1]), np.int64)
    _set_bits(baskets, starts[:-1].copy(), places, words)
    return starts, places, words


@kernel
def _set_bits(baskets: Baskets, last: Ints, places: Ints, words: Ints) -> None:
    for basket in range(len(baskets.starts) - 1):
        for item in baskets.items[baskets.starts[basket] : baskets.starts[basket + 1]]:
            word = last[item]
            word += words[word] != 0 and places[word] != basket >> 6
            last[item], places[word] = word, basket >> 6
            words[word] |= 1 << (basket & 63)


@inlined
def support_needed(path: Ints, cover: Cover, constraints: Constraints) -> int:
    """Return the least count of a result that has these items."""
    numerator, denominator, more = constraints.bond
    if numerator + more == 0:
        return constraints.min_support
    return max(
        constraints.min_support, (_cover(path, cover) * numerator + more + denominator - 1) // denominator
    )


@compiled
def _cover(path: Ints, cover: Cover) -> int:
    """Count the baskets that have any of these items, reusing what they share with the last ones."""
    shared = 0
    while shared < min(len(path), cover.depth[0]) and cover.items[shared] == path[shared]:
        shared += 1
    for item in cover.items[shared : cover.depth[0]]:
        for word in range(cover.starts[item], cover.starts[item + 1]):
            cover.covered[cover.places[word]] ^= cover.gained[word]
    for depth in range(shared, len(path)):
        item, size = path[depth], cover.sizes[depth]
        for word in range(cover.starts[item], cover.starts[item + 1]):
            gained = cover.gained[word] = cover.words[word] & ~cover.covered[cover.places[word]]
            cover.covered[cover.places[word]] |= gained
            size += count_bits(gained)
        cover.items[depth], cover.sizes[depth + 1] = item, size
    cover.depth[0] = len(path)
    return int(cover.sizes[len(path)])
