"""The generator's loops. `random` is one unsigned word, the state of a SplitMix64 sequence."""

from typing import NamedTuple

import numpy as np

from huim.compiled import compiled, inlined, kernel
from huim.support.arrays import Array, Bytes, Codes, Ints

PATIENCE = 20
"""After this many patterns in a row have added nothing to a basket, any item may join it."""

SPACE, COLON, NEWLINE, ZERO = b" :\n0"


class Assortment(NamedTuple):
    """Pattern `p` is `members[starts[p]:starts[p + 1]]`."""

    starts: Ints
    members: Codes
    tickets: Codes  # each pattern, repeated in proportion to how often it is bought
    corruption: Bytes  # the chance in 100 that a pattern loses one more item
    prices: Ints
    max_quantity: int


@kernel
def link_patterns(starts: Ints, members: Codes, shared: Ints) -> None:
    """Start each pattern with up to `shared` of the last items of the pattern before."""
    for pattern in range(1, len(shared)):
        start = starts[pattern]
        size = min(shared[pattern], start - starts[pattern - 1], starts[pattern + 1] - start - 1)
        for place in range(size):
            members[start + place] = members[start - 1 - place]


@kernel
def fill_baskets(
    assortment: Assortment, random: Array, starts: Ints, items: Codes, utilities: Ints, last_basket: Codes
) -> None:
    """Fill baskets of the given lengths with distinct items, and note each item's `last_basket`."""
    for basket in range(len(starts) - 1):
        _fill_basket(assortment, random, items[starts[basket] : starts[basket + 1]], basket, last_basket)
    for entry in range(starts[0], starts[len(starts) - 1]):
        utilities[entry] = assortment.prices[items[entry]] * (1 + _below(random, assortment.max_quantity))


@compiled
def _fill_basket(
    assortment: Assortment, random: Array, items: Codes, basket: int, last_basket: Codes
) -> None:
    size = fruitless = 0
    while size < len(items) and fruitless < PATIENCE:
        pattern = assortment.tickets[_below(random, len(assortment.tickets))]
        members = assortment.members[assortment.starts[pattern] : assortment.starts[pattern + 1]]
        wanted = len(members)
        while wanted and _below(random, 100) < assortment.corruption[pattern]:
            wanted -= 1
        fruitless += 1
        for place, item in enumerate(members):
            if _below(random, len(members) - place) < wanted:  # makes each choice of `wanted` as likely
                wanted -= 1
                if last_basket[item] != basket and size < len(items):
                    items[size], last_basket[item] = item, basket
                    size, fruitless = size + 1, 0
    while size < len(items):
        other = _below(random, len(last_basket))
        if last_basket[other] != basket:
            items[size], last_basket[other] = other, basket
            size += 1


@inlined
def _below(random: Array, bound: int) -> int:
    """Draw a whole number from 0 up to a bound of at most 2 ** 32."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    word = (random[0] ^ (random[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((word >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def spell_baskets(starts: Ints, items: Codes, utilities: Ints, ids: Ints, text: Bytes) -> int:
    """Write SPMF lines backwards from the end of `text`, and return where they begin.

    No basket may be empty, and no utility negative.
    """
    at = len(text)
    for basket in range(len(starts) - 2, -1, -1):
        first, last = starts[basket], starts[basket + 1] - 1
        total = 0
        for entry in range(last, first - 1, -1):
            at = _spell(text, at, utilities[entry], NEWLINE if entry == last else SPACE)
            total += utilities[entry]
        at = _spell(text, at, total, COLON)
        for entry in range(last, first - 1, -1):
            at = _spell(text, at, ids[items[entry]], COLON if entry == last else SPACE)
    return at


@inlined
def _spell(text: Bytes, end: int, number: int, ending: int) -> int:
    at = end - 1
    text[at] = ending
    while number or at == end - 1:
        at -= 1
        text[at] = ZERO + number % 10
        number //= 10
    return at
