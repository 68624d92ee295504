"""Summing and sorting a few words inside a kernel, by vectors and so without mispredicted branches."""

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
def sort_words(words: Ints, size: int, ordered: Ints) -> None:
    """Put the first `size` words, all different, into `ordered`. `words` is spoilt, up to `size + LANES`."""
    store(words, size, splat(LARGEST))
    if size <= 2 * RUN:
        _sort_by_counting(words, 0, size, ordered)
    else:
        _sort_by_merging(words, size, ordered)


@inlined
def _sort_by_counting(words: Ints, begin: int, end: int, ordered: Ints) -> None:
    for word in words[begin:end]:
        place = begin - 1
        for block in range(begin, end, LANES):
            place += count_bits(at_least(splat(word), load(words, block)))
        ordered[place] = word


@compiled
def _sort_by_merging(words: Ints, size: int, ordered: Ints) -> None:
    for begin in range(0, size, RUN):
        _sort_by_counting(words, begin, min(begin + RUN, size), ordered)
    run = RUN
    while run < size:
        copy(words, ordered[:size])
        for begin in range(0, size - run, 2 * run):
            _merge(words, begin, begin + run, min(begin + 2 * run, size), ordered)
        run *= 2


@inlined
def _merge(words: Ints, begin: int, middle: int, end: int, ordered: Ints) -> None:
    left, right = begin, middle
    while left < middle and right < end:
        from_left = words[left] < words[right]
        ordered[left + right - middle] = min(words[left], words[right])
        left += from_left
        right += 1 - from_left
    for rest in range(left, middle):  # what is left of the right run is in place already
        ordered[rest + end - middle] = words[rest]
