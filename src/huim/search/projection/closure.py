"""Closed and maximal itemsets: the items that a result must have if all its baskets have them.

`closes` marks those items by code.
"""

from huim.compiled import inlined
from huim.search.buffer import Buffer, add_itemset
from huim.search.projection import bond, dense, relatives, sparse
from huim.search.projection.passing import passes
from huim.search.projection.state import DENSE, LIVE, NEEDED, OUT, WITNESS, Level, Node, Search, Work
from huim.support.arrays import Codes, Flags


@inlined
def mark_closure(closes: Flags, codes: Codes, node: Node, search: Search, work: Work) -> bool:
    """Mark as needed the candidates that close the node. Return False if one of them is a witness."""
    constraints, item = search.constraints, node.below
    for candidate in work.candidates[: node.candidates if constraints.closing else 0]:
        code = codes[candidate.item]
        if candidate.count < node.count or candidate.item == item or not closes[code]:
            continue
        # An itemset without the item is only less than maximal if adding it gives another result.
        may_loosen = constraints.maximal and constraints.bonded
        if work.cover is not None and may_loosen and not bond.is_free(work.cover, code, node, constraints):
            continue
        if search.tree is not None and relatives.has_relative(search.tree, code, codes, node, work):
            continue
        if candidate.role != LIVE:
            return False
        candidate.role = NEEDED
    return True


@inlined
def keep_witnesses(closes: Flags, codes: Codes, node: Node, work: Work) -> None:
    """Keep the candidates that cannot be added, but could still show that an itemset below lacks them."""
    for candidate in work.candidates[: node.candidates]:
        if candidate.role == OUT and candidate.item != node.below and closes[codes[candidate.item]]:
            candidate.role = WITNESS


@inlined
def report_whole(level: Level, node: Node, search: Search, work: Work, buffer: Buffer) -> bool:
    """Report the path with all live items if that passes, for then nothing else below is maximal."""
    constraints, codes = search.constraints, level.codes[: node.live]
    utility, count = (
        dense.sum_full_rows(level, node) if node.layout == DENSE else sparse.sum_full_rows(level, node)
    )
    if count < node.support:
        return False
    whole, threshold = work.path[: node.length + node.live], node.threshold
    for item, code in enumerate(codes):
        whole[node.length + item] = code
        threshold = min(threshold, constraints.thresholds[code])
    if (
        not passes(utility, len(whole), threshold, constraints, search.cutoff)
        or (work.cover is not None and count < bond.support_needed(work.cover, whole, constraints))
        or (search.tree is not None and not relatives.go_together(search.tree, codes))
    ):
        return False
    add_itemset(buffer, whole, utility, count)
    return True
