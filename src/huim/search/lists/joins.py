"""Joining the list of `Px` with that of `Py`.

`Px` is joined with many lists in a row, so it is indexed once by `tid`, and each join reads only `Py`.
"""

from typing import NamedTuple

import numpy as np

from huim.compiled import compiled, inlined
from huim.search.lists.layout import Entries, Heads, seek
from huim.search.scratch import padded_zeros
from huim.support.arrays import Bytes, Codes, Ints

BLOCK = 256
"""How many entries a join reads between two looks ahead."""

LOPSIDED = 64
"""A `Py` that is this many times longer than `Px` is searched, not read through."""

GIVEN_UP = -1


class Left(NamedTuple):
    """The list of `Px`, which is on the left of every join."""

    entries: Entries
    iutils: Ints  # the utility of `Px` in each entry's basket, which is the `iutil` of its extensions
    is_everywhere: bool  # whether `x` is in every basket of `P`
    floor: int  # a join is given up when its bound falls below this


class Index(NamedTuple):
    """Finds the entries of `Px` by their `tid`."""

    marks: Bytes  # 1 for each tid that it has; apart from `places`, so that it stays in the nearest cache
    places: Codes  # each marked tid's place in it
    ahead: Ints  # for each place: the part of its bound that comes from there on
    matches: Ints  # room for a block's entries that have a partner


def new_index(n_baskets: int, longest_list: int) -> Index:
    marks, places = np.zeros(n_baskets, np.uint8), np.empty(n_baskets, np.int32)
    return Index(marks, places, padded_zeros(longest_list + 1), padded_zeros(BLOCK))


@compiled
def add_last_item(px: Entries, iutils: Ints, new_iutils: Ints) -> None:
    """Work out the utility of `Px` in each of its baskets. `iutils` is empty if `P` is."""
    if len(iutils) == 0:
        for place in range(len(new_iutils)):
            new_iutils[place] = px.itemutils[place]
    elif len(iutils) == len(new_iutils):
        for place in range(len(new_iutils)):
            new_iutils[place] = px.itemutils[place] + iutils[place]
    else:
        for place in range(len(new_iutils)):
            new_iutils[place] = px.itemutils[place] + iutils[px.tids[place]]


@compiled
def mark(px: Entries, iutils: Ints, index: Index) -> None:
    ahead = index.ahead[len(iutils)] = 0
    for place in range(len(iutils) - 1, -1, -1):
        tid = px.tids[place]
        ahead += max(0, iutils[place] + px.rutils[place])
        index.marks[tid], index.places[tid], index.ahead[place] = 1, place, ahead


@inlined
def unmark(px: Entries, index: Index) -> None:
    for tid in px.tids:
        index.marks[tid] = 0


@inlined
def intersect(px: Left, index: Index, py: Entries, pxy: Entries) -> int:
    """Write the entries of `Pxy` and return how many, or `GIVEN_UP`."""
    if len(py.tids) > LOPSIDED * len(px.iutils):
        return _search_for_partners(px.entries, index, py, px.floor, pxy)
    return _scan_for_partners(index, py, px.floor, pxy)


@compiled
def _search_for_partners(px: Entries, index: Index, py: Entries, floor: int, pxy: Entries) -> int:
    size = entry = 0
    bound = index.ahead[0]
    for place, tid in enumerate(px.tids):
        entry = seek(py.tids, entry, len(py.tids), tid)
        if entry < len(py.tids) and py.tids[entry] == tid:
            _put(pxy, size, place, py, entry)
            size += 1
        else:
            bound -= index.ahead[place] - index.ahead[place + 1]
            if bound < floor:
                return GIVEN_UP
    return size


@inlined
def _scan_for_partners(index: Index, py: Entries, floor: int, pxy: Entries) -> int:
    size = partnered = passed = 0
    for block in range(0, len(py.tids), BLOCK):
        if partnered + index.ahead[passed] < floor:
            return GIVEN_UP
        found = 0
        for entry in range(block, min(block + BLOCK, len(py.tids))):
            index.matches[found] = entry
            found += index.marks[py.tids[entry]]
        for entry in index.matches[:found]:
            place = index.places[py.tids[entry]]
            _put(pxy, size, place, py, entry)
            passed = place + 1
            partnered += index.ahead[place] - index.ahead[passed]
            size += 1
    return size if partnered >= floor else GIVEN_UP


@inlined
def _put(pxy: Entries, at: int, tid: int, py: Entries, entry: int) -> None:
    pxy.tids[at], pxy.itemutils[at], pxy.rutils[at] = tid, py.itemutils[entry], py.rutils[entry]


@inlined
def inherit(px: Left, py: Entries) -> int:
    """Join when `x` is everywhere: `Pxy` has the very entries of `Py`. Return how many, or `GIVEN_UP`."""
    if px.floor and len(py.tids) < len(px.iutils):
        bound = 0
        for tid in py.tids:
            bound += max(0, px.iutils[tid] + px.entries.rutils[tid])
        if bound < px.floor:
            return GIVEN_UP
    return len(py.tids)


@inlined
def add_up(pxy: Entries, iutils: Ints, heads: Heads, head: int) -> None:
    heads.utilities[head], heads.prefix_gains[head], heads.bounds[head] = _sums(pxy, iutils)


@compiled
def _sums(pxy: Entries, iutils: Ints) -> tuple[int, int, int]:
    utility = prefix_gains = bound = 0
    is_whole = len(pxy.tids) == len(iutils)  # Then the loop needs no look-up, and is vectorised.
    for entry in range(len(pxy.tids)):
        iutil = iutils[entry if is_whole else pxy.tids[entry]]
        utility += iutil + pxy.itemutils[entry]
        prefix_gains += max(0, iutil)
        bound += max(0, iutil + pxy.itemutils[entry] + pxy.rutils[entry])
    return utility, prefix_gains, bound
