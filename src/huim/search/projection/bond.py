"""The bond: the baskets with all of an itemset, over those with any of it. It falls as items are added."""

from fractions import Fraction

import numpy as np

from huim.arrays import Ints, starts_of
from huim.compiled import compiled, inlined
from huim.compiled.primitives import count_bits
from huim.search.data import Baskets
from huim.search.projection.state import Cover, Rules


def whole_numbers(min_bond: Fraction, n_baskets: int) -> tuple[int, int, int]:
    """Return `Rules.bond`: the same test in numbers that cannot overflow.

    No bond lies between `min_bond` and the nearest fraction with a denominator that a bond can have.
    """
    near = min_bond.limit_denominator(max(1, n_baskets))
    return near.numerator, near.denominator, int(near < min_bond)


def columns(baskets: Baskets) -> tuple[Ints, Ints, Ints]:
    """Return each item's baskets as bits, without empty words: `Cover.starts`, `places` and `words`."""
    rows = np.repeat(np.arange(baskets.size), np.diff(baskets.starts))
    pairs = np.sort(baskets.items.astype(np.int64) << 32 | rows)
    firsts = np.flatnonzero(np.diff(pairs >> 6, prepend=-1))
    starts = starts_of(np.bincount(pairs[firsts] >> 32, minlength=baskets.n_items))
    return starts, (pairs[firsts] & (2**32 - 1)) >> 6, np.bitwise_or.reduceat(1 << (pairs & 63), firsts)


@inlined
def support_needed(path: Ints, cover: Cover, rules: Rules) -> int:
    """Return the least count of a result that has these items."""
    numerator, denominator, more = rules.bond
    if numerator + more == 0:
        return rules.min_support
    return max(rules.min_support, (_cover(path, cover) * numerator + more + denominator - 1) // denominator)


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
