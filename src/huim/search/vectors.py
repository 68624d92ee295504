"""Summing and sorting a few numbers inside a kernel. Vectors do it without branches to mispredict."""

from huim.compiled import compiled, inlined
from huim.compiled.primitives import (
    LANES,
    add,
    at_least,
    copy,
    count_bits,
    larger,
    load,
    load_rest,
    splat,
    store,
    total,
)
from huim.support.arrays import Ints

LARGEST = 2**63 - 1
RUN = 32


@inlined
def gains_of(utilities: Ints) -> int:
    """Return the sum of the positive ones."""
    gains = add(larger(load_rest(utilities, 0), splat(0)), larger(load_rest(utilities, LANES), splat(0)))
    for lane in range(2 * LANES, len(utilities), LANES):
        gains = add(gains, larger(load_rest(utilities, lane), splat(0)))
    return int(total(gains))


@inlined
def sort_distinct(values: Ints, size: int, ordered: Ints) -> None:
    """Sort the first `size` values, all different, into `ordered`. It overwrites `values[: size + LANES]`."""
    store(values, size, splat(LARGEST))
    if size <= 2 * RUN:
        _sort_by_counting(values, 0, size, ordered)
    else:
        _sort_by_merging(values, size, ordered)


@inlined
def _sort_by_counting(values: Ints, begin: int, end: int, ordered: Ints) -> None:
    for value in values[begin:end]:
        place = begin - 1
        for block in range(begin, end, LANES):
            place += count_bits(at_least(splat(value), load(values, block)))
        ordered[place] = value


@compiled
def _sort_by_merging(values: Ints, size: int, ordered: Ints) -> None:
    for begin in range(0, size, RUN):
        _sort_by_counting(values, begin, min(begin + RUN, size), ordered)
    run = RUN
    while run < size:
        copy(values, ordered[:size])
        for begin in range(0, size - run, 2 * run):
            _merge(values, begin, begin + run, min(begin + 2 * run, size), ordered)
        run *= 2


@inlined
def _merge(values: Ints, begin: int, middle: int, end: int, ordered: Ints) -> None:
    left, right = begin, middle
    while left < middle and right < end:
        from_left = values[left] < values[right]
        ordered[left + right - middle] = min(values[left], values[right])
        left += from_left
        right += 1 - from_left
    for rest in range(left, middle):  # what is left of the right run is in place already
        ordered[rest + end - middle] = values[rest]
