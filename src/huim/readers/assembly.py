"""The last step of every reader: entries in, `Baskets` out."""

from itertools import pairwise

import numpy as np

from huim.arrays import Codes, Ints
from huim.errors import InputError
from huim.readers.kernels import MERGED, tidy_baskets
from huim.readers.units import too_large
from huim.search.data import MAX_TOTAL, Baskets
from huim.threads import in_threads

MAX_ENTRIES = 2**31 - 1
PIECE = 1 << 18


def check_size(baskets: int, entries: int) -> None:
    """Refuse data whose baskets or entries, and so whose items, could not be numbered in 32 bits."""
    if max(baskets, entries) > MAX_ENTRIES:
        raise InputError(f"The data has more than {MAX_ENTRIES:,} baskets or lines, which is the limit.")


def assemble(starts: Ints, items: Codes, utilities: Ints, n_items: int, scale: int) -> Baskets:
    """Sort each basket and add up its repeated items. The arrays are taken over."""
    check_size(len(starts) - 1, len(items))
    cuts = [0, *np.searchsorted(starts, range(PIECE, len(items), PIECE)).tolist(), len(starts) - 1]
    pieces = (starts[first : last + 1] for first, last in pairwise(cuts))
    reports = list(in_threads(lambda piece: tidy_baskets(piece, items, utilities), pieces))
    if sum(total for _, total in reports) >= MAX_TOTAL:
        raise too_large(scale)
    if any(merged for merged, _ in reports):
        kept = items != MERGED
        starts, items, utilities = (
            starts - np.searchsorted(np.flatnonzero(~kept), starts),
            items[kept],
            utilities[kept],
        )
    return Baskets(starts, items, utilities, n_items)
