"""The kernel that writes itemsets as lines of text, by copying pieces that were rendered beforehand."""

from typing import NamedTuple

from huim.arrays import Bytes, Codes, Ints
from huim.compiled import inlined, kernel
from huim.search.data import Found

WORD = 8
LONGEST_NUMBER = 24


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
        at = _put_amount(out, at, found.utilities[row], layout.scale)
        at = _put(out, at, layout.by_count, layout.count_pieces[found.counts[row]])
        if len(layout.names.sizes):
            for item in items:
                at = _put(out, at, layout.names, item)
            at -= 1
        at = _put(out, at, layout.ends, 1)
    return at


@inlined
def _put(out: Bytes, at: int, pieces: Pieces, piece: int) -> int:
    word, end = pieces.firsts[piece], at + pieces.sizes[piece]
    while at < end:
        value = pieces.words[word]
        for byte in range(WORD):  # LLVM makes one store of these.
            out[at + byte] = value >> 8 * byte
        word, at = word + 1, at + WORD
    return end  # type: ignore[no-any-return]


@inlined
def _put_amount(out: Bytes, at: int, units: int, scale: int) -> int:
    if units < 0:
        out[at] = 45  # minus
        units, at = -units, at + 1
    digits, rest = 1, units
    while rest >= 10 or digits <= scale:
        digits, rest = digits + 1, rest // 10
    end = place = at + digits + (scale > 0)
    for digit in range(digits):
        if digit == scale and scale:
            place -= 1
            out[place] = 46  # point
        place -= 1
        units, out[place] = units // 10, 48 + units % 10
    return end
