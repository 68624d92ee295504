"""The kernel that writes itemsets as lines of text, by copying pieces that were rendered beforehand."""

from typing import NamedTuple

from huim.compiled import inlined, kernel
from huim.compiled.primitives import bit_length
from huim.search.data import Found
from huim.support.arrays import Bytes, Codes, Ints

WORD = 8
LONGEST_NUMBER = 48
MINUS, POINT, ZERO = b"-.0"
POWERS = tuple(10**digits for digits in range(19))


class Pieces(NamedTuple):
    """Piece `i` is `sizes[i]` bytes from `words[firsts[i]]` on. Whole words are copied, then overwritten."""

    words: Ints
    firsts: Ints
    sizes: Ints


class Layout(NamedTuple):
    """A line is `opening`, labels, its length's piece, the utility, its count's piece, names, `closing`."""

    labels: Pieces
    """Each ends in a separator of one byte, as each name does."""
    names: Pieces
    """Empty if lines have no names."""
    ends: Pieces
    """The opening and the closing."""
    by_length: Pieces
    by_count: Pieces
    count_pieces: Codes
    """For each count that occurs, its place in `by_count`."""
    count_comes_first: bool
    scale: int


@kernel
def render(found: Found, layout: Layout, out: Bytes) -> int:
    """Write a line for each itemset, and return the number of bytes. `out` has a word to spare."""
    at = 0
    for row in range(len(found.utilities)):
        items = found.items[found.starts[row] : found.starts[row + 1]]
        at = _put(out, at, layout.ends, 0)
        for item in items:
            at = _put(out, at, layout.labels, item)
        at = _put(out, at - 1, layout.by_length, len(items))
        count = layout.count_pieces[found.counts[row]]
        if layout.count_comes_first:
            at = _put(out, at, layout.by_count, count)
        at = _put_amount(out, at, found.utilities[row], layout.scale)
        if not layout.count_comes_first:
            at = _put(out, at, layout.by_count, count)
        if len(layout.names.sizes):
            for item in items:
                at = _put(out, at, layout.names, item)
            at -= 1
        at = _put(out, at, layout.ends, 1)
    return at


@inlined
def _put(out: Bytes, at: int, pieces: Pieces, piece: int) -> int:
    first, size = pieces.firsts[piece], int(pieces.sizes[piece])
    _put_word(out, at, pieces.words[first])
    if size > WORD:
        for word in range(1, (size + WORD - 1) // WORD):
            _put_word(out, at + word * WORD, pieces.words[first + word])
    return at + size


@inlined
def _put_word(out: Bytes, at: int, word: int) -> None:
    for byte in range(WORD):  # LLVM makes one store of these.
        out[at + byte] = word >> 8 * byte


@inlined
def _put_amount(out: Bytes, at: int, units: int, scale: int) -> int:
    if units < 0:
        out[at] = MINUS
        units, at = -units, at + 1
    # 1233 / 4096 is log10(2), which gives the number of digits or one less.
    digits: int = bit_length(units) * 1233 >> 12
    digits = max(digits + (units >= POWERS[digits]), scale + 1)
    point = at + digits - scale
    if not scale:
        _put_digits(out, at, point, units)
        return point
    out[point] = POINT
    _put_digits(out, at, point, _put_digits(out, point + 1, point + 1 + scale, units))
    return point + 1 + scale


@inlined
def _put_digits(out: Bytes, begin: int, end: int, number: int) -> int:
    """Write a number's last digits, and return what is left of it."""
    for place in range(end - 1, begin - 1, -1):
        rest = max(number, 0) // 10  # Knowing the sign saves the division a correction.
        out[place], number = ZERO + number - rest * 10, rest
    return number
