"""The other items in a branch's baskets, summed up. This is the search's innermost loop."""

from typing import Any, NamedTuple

import numpy as np

from huim.analysis.bands import Floats
from huim.analysis.kernels import Postings
from huim.compiled import compiled, inlined, kernel
from huim.compiled.primitives import prefetch
from huim.search.data import Baskets
from huim.support.arrays import Array, Codes, Flags, Ints

# Sums over the baskets that have both the branch and the item: the branch's `earnings`, the item's `own`,
# and the baskets' allowances.
SUMS = np.dtype([(name, np.int64) for name in ("count", "earnings", "own", "allowance")], align=True)
BASKETS_AHEAD = 4


class Terms(NamedTuple):
    """What holds for a whole search."""

    data: Baskets
    allowances: Ints
    """For each basket of the data, the mean earnings of its two best items, rounded up. Any more items, less
    the one that is left out of the gain, add at most this much each."""
    allowed: Flags
    """The items that can be in a bundle."""
    ranks: Codes
    """A pair grows only from its item of lower rank, so that it comes up once."""
    ceilings: Floats
    """For each item, the most that `1 - expected / count` can be in a bundle with it."""
    min_support: int
    max_length: int


class Companions(NamedTuple):
    sums: Array
    """By item, and all zero between uses."""
    met: Codes
    """Room for a list of items."""
    baskets: Codes
    """Room for the holders, by their numbers in the data."""


@kernel
def fill_allowances(data: Baskets, allowances: Ints) -> None:
    for basket in range(len(allowances)):
        best = second = 0
        for utility in data.utilities[data.starts[basket] : data.starts[basket + 1]]:
            second = max(second, min(best, utility))
            best = max(best, utility)
        allowances[basket] = (best + second + 1) // 2


@compiled
def meet_companions(
    postings: Postings, terms: Terms, branch: Codes, holders: Codes, space: Companions
) -> Codes:
    """Return the allowed items that are in enough of the holders. Only these are left with sums."""
    data, baskets, n_entries = terms.data, space.baskets[: len(holders)], 0
    for place, holder in enumerate(holders):
        baskets[place] = basket = postings.originals[holder]
        n_entries += data.starts[basket + 1] - data.starts[basket]
    # Listing items as they are met stalls the loop, so it pays only where few of the catalogue's can be met.
    is_listing, n_met = n_entries < len(space.sums), 0
    for place, basket in enumerate(baskets):
        _prefetch_basket(data, baskets[min(place + BASKETS_AHEAD, len(baskets) - 1)])
        items = data.items[data.starts[basket] : data.starts[basket + 1]]
        utilities = data.utilities[data.starts[basket] : data.starts[basket + 1]]
        earnings, allowance = 0, terms.allowances[basket]
        for item in branch:
            earnings += max(0, utilities[_place_of(item, items)])
        for entry, item in enumerate(items):
            sums = space.sums[item]
            if is_listing:
                space.met[n_met] = item
                n_met += sums.count == 0
            sums.count += 1
            sums.earnings += earnings
            sums.own += max(0, utilities[entry])
            sums.allowance += allowance
    for item in branch:
        space.sums[item].count = 0
    n_kept = 0
    for place in range(n_met if is_listing else len(space.sums)):
        code = space.met[place] if is_listing else place
        is_kept = (space.sums[code].count >= terms.min_support) & terms.allowed[code]
        clear(space.sums[code], not is_kept)
        space.met[n_kept] = code
        n_kept += is_kept
    return space.met[:n_kept]


@inlined
def clear(sums: Any, is_wanted: bool) -> None:
    """Set an item's sums to zero if that is wanted, without a branch for the processor to guess."""
    mask = is_wanted - 1
    sums.count &= mask
    sums.earnings &= mask
    sums.own &= mask
    sums.allowance &= mask


@inlined
def _prefetch_basket(data: Baskets, basket: int) -> None:
    for entry in range(data.starts[basket], data.starts[basket] + 24, 8):
        prefetch(data.items, entry)
        prefetch(data.utilities, entry)


@inlined
def _place_of(item: int, items: Codes) -> int:
    place, size = 0, len(items)
    while size > 1:
        half = size >> 1
        place += half if items[place + half] <= item else 0
        size -= half
    return place
