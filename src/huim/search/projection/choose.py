"""Which of a node's candidates stay in its level, and in what order."""

from huim.compiled import inlined
from huim.compiled.primitives import bit_length
from huim.search.projection.state import Constraints, Node, Work
from huim.search.vectors import LARGEST, sort_distinct
from huim.support.arrays import Codes

DROPPED, ABSORBED = -1, -2

# A sort key is a witness bit, a score, and the item's code.
CODE_BITS, SCORE_BITS = 31, 30
CODE_MASK = 2**CODE_BITS - 1
WITNESS = 1 << (CODE_BITS + SCORE_BITS)


@inlined
def raise_floor(node: Node, codes: Codes, work: Work, constraints: Constraints) -> None:
    """A result's threshold is that of the path, or of a candidate whose bound reaches its own."""
    least = node.threshold
    for candidate in work.candidates[: node.candidates]:
        threshold = constraints.thresholds[codes[candidate.item]]
        if candidate.bound >= threshold:
            least = min(least, threshold)
    node.floor = max(node.floor, least)


@inlined
def has_witness(node: Node, codes: Codes, item: int, work: Work, constraints: Constraints) -> bool:
    """Tell whether an item above the branch's own is in all the node's baskets."""
    for candidate in work.candidates[: node.candidates]:
        if (
            candidate.count == node.count
            and candidate.item > item
            and constraints.closes[codes[candidate.item]]
        ):
            return True
    return False


@inlined
def take_closure(node: Node, codes: Codes, item: int, work: Work, constraints: Constraints) -> int:
    """Add to the path the items that are in all its baskets and that every result must have.

    Those are the ones that close it, and the ones without which the bound is too low. Mark them as absorbed,
    and return how many.
    """
    before, slack = node.length, node.bound - node.floor if constraints.bounds_add_up else LARGEST
    for candidate in work.candidates[: node.candidates]:
        code = codes[candidate.item]
        is_everywhere = candidate.count == node.count and candidate.item < item
        if is_everywhere and (constraints.closes[code] or candidate.utility > slack):
            work.targets[candidate.item] = ABSORBED
            work.path[node.length] = code
            node.length += 1
            node.utility += candidate.utility
            node.threshold = min(node.threshold, constraints.thresholds[code])
            candidate.count = 0
    return int(node.length - before)


@inlined
def order_items(node: Node, codes: Codes, item: int, work: Work, constraints: Constraints) -> None:
    """Fill `sources` with the items that stay, and set the level's size.

    The first to be branched on, so the last here, is the item with the least bound besides its own utility.
    Its branch is small, and the branches after it lose the most. Among equals it is the least code, so that
    of many itemsets that tie, the first in result order is met first.
    """
    floor, support = node.floor, node.support
    shift = max(0, bit_length(node.bound) - SCORE_BITS)
    width = live = entries = 0
    for candidate in work.candidates[: node.candidates]:
        code = codes[candidate.item]
        score = max(0, candidate.bound - max(0, candidate.utility)) >> shift
        key = WITNESS - 1 - (score << CODE_BITS | code)
        is_live = candidate.item < item
        stays = (candidate.bound >= floor) & (candidate.count >= support)
        stays &= is_live | (constraints.closes[code] & (candidate.item > item))
        work.spare[width] = key if is_live else key | WITNESS
        work.places[code] = candidate.item
        width += stays
        live += stays & is_live
        entries += candidate.count * stays
    node.width, node.live, node.entries = width, live, min(node.entries, entries)
    sort_distinct(work.spare, width, work.ordered)
    for new in range(width):
        work.sources[new] = work.places[~work.ordered[new] & CODE_MASK]
