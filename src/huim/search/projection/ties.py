"""Pruning a top-k search where a node can at best tie with the k-th itemset. Such ties can be countless."""

from huim.compiled import compiled, inlined
from huim.search.engine import Cutoff
from huim.search.projection.bounds import bound_within
from huim.search.projection.state import Constraints, Level, Node, Work
from huim.search.vectors import sort_distinct
from huim.support.arrays import Ints


@compiled
def can_win_tie(parent: Level, node: Node, work: Work, constraints: Constraints, cutoff: Cutoff) -> bool:
    """Tell whether an itemset below the node could beat the cutoff: by utility, or length, or lower codes."""
    last, min_length = cutoff.items, constraints.min_length
    room, picks = len(last) - node.length, work.picks[: node.picked]
    if constraints.average:
        # `columns` has dropped what loses on length. Ties in codes are countless only at `min_length`.
        only_ties = not node.may_exceed and node.floor == cutoff.utility
        is_shortest = len(last) == cutoff.length == min_length and 0 < room <= node.live
        return not (only_ties and is_shortest) or _may_sort_before(parent, node, work, last)
    if node.bound != cutoff.utility:
        return True
    if room <= 0 or len(last) < min_length:
        return False
    if bound_within(picks, parent, room, work.spare) < node.floor:
        return False
    if room > node.live:
        return True
    may_be_shorter = room > 1 and len(last) > min_length
    if may_be_shorter and bound_within(picks, parent, room - 1, work.spare) >= node.floor:
        return True
    return _may_sort_before(parent, node, work, last)


@inlined
def _may_sort_before(parent: Level, node: Node, work: Work, last: Ints) -> bool:
    """Tell whether the path, filled to the length of `last` with the lowest live codes, sorts before it."""
    room = len(last) - node.length
    for i in range(node.live):
        work.spare[i] = parent.codes[work.sources[i]]
    sort_distinct(work.spare, node.live, work.ordered)
    for i in range(len(last)):
        work.spare[i] = work.ordered[i] if i < room else work.path[i - room]
    sort_distinct(work.spare, len(last), work.ordered)
    for i, code in enumerate(last):
        if work.ordered[i] != code:
            return bool(work.ordered[i] < code)
    return False
