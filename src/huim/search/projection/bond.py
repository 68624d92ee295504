"""The bond: the baskets with all of an itemset, over those with any of it. It falls as items are added."""

from fractions import Fraction

import numpy as np

from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import count_bits
from huim.search.data import Baskets
from huim.search.projection.state import LIVE, OUT, Constraints, Cover, Node, Work
from huim.search.scratch import padded_zeros
from huim.support.arrays import Codes, Ints, starts_of


def whole_numbers(min_bond: Fraction, n_baskets: int) -> tuple[int, int, int]:
    """Return `Constraints.bond`: the same test in numbers that cannot overflow.

    No bond lies between `min_bond` and the nearest fraction with a denominator that a bond can have.
    """
    near = min_bond.limit_denominator(max(1, n_baskets))
    return near.numerator, near.denominator, int(near < min_bond)


def baskets_by_item(baskets: Baskets) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each item's baskets as bits, skipping empty words: what threads share of a `Cover`."""
    counts = np.bincount(baskets.items, minlength=baskets.n_items)
    starts = starts_of(np.minimum(counts, baskets.size // 64 + 1))
    places, words = np.zeros((2, starts[-1]), np.int64)
    _set_bits(baskets, starts[:-1].copy(), places, words)
    return counts, starts, places, words


def new_cover(counts: Ints, starts: Ints, places: Ints, words: Ints, depth: int) -> Cover:
    """Make one thread's cover, for paths of fewer than `depth` items."""
    sizes = len(words), places.max(initial=0) + 1, depth, depth, 1
    return Cover(counts, starts, places, words, *map(padded_zeros, sizes))


@kernel
def _set_bits(baskets: Baskets, last: Ints, places: Ints, words: Ints) -> None:
    for basket in range(len(baskets.starts) - 1):
        for item in baskets.items[baskets.starts[basket] : baskets.starts[basket + 1]]:
            word = last[item]
            word += words[word] != 0 and places[word] != basket >> 6
            last[item], places[word] = word, basket >> 6
            words[word] |= 1 << (basket & 63)


@inlined
def support_needed(cover: Cover, path: Ints, constraints: Constraints) -> int:
    """Return the least count of a result that has these items. The cover is then theirs."""
    if not constraints.bonded:
        return constraints.min_support
    numerator, denominator, more = constraints.bond
    needed = (_cover(path, cover) * numerator + more + denominator - 1) // denominator
    return max(constraints.min_support, needed)


@inlined
def drop_loose(cover: Cover, codes: Codes, node: Node, work: Work, constraints: Constraints) -> None:
    """Drop the candidates with which the path lacks the bond. They then count in no bound below."""
    numerator, denominator, more = constraints.bond
    size = cover.sizes[node.length]
    for candidate in work.candidates[: node.candidates]:
        if candidate.role == LIVE and candidate.count < constraints.free_support:
            code = codes[candidate.item]
            most = (candidate.count * denominator - more) // max(1, numerator)  # baskets with any item
            may_fail = size + cover.counts[code] - candidate.count > most
            if may_fail and (cover.counts[code] > most or _adds_more(cover, code, most - size)):
                candidate.role = OUT


@inlined
def is_free(cover: Cover, code: int, node: Node, constraints: Constraints) -> bool:
    """Tell whether an item that all the node's baskets have can be added to any result below at no cost."""
    return node.support >= constraints.free_support or not _adds_more(cover, code, 0)


@compiled
def _adds_more(cover: Cover, code: int, allowed: int) -> bool:
    """Tell whether more than `allowed` of the item's baskets are not yet covered."""
    for word in range(cover.starts[code], cover.starts[code + 1]):
        allowed -= count_bits(cover.words[word] & ~cover.covered[cover.places[word]])
        if allowed < 0:
            return True
    return False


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
