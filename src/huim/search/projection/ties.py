"""Pruning a top-k search where a node can at best tie with the k-th itemset. Such ties can be countless."""

from huim.compiled import compiled
from huim.search.projection.bounds import bound_within
from huim.search.projection.state import Level, Node, Work
from huim.search.vectors import sort_distinct
from huim.support.arrays import Ints


@compiled
def can_win_tie(parent: Level, node: Node, work: Work, last: Ints, min_length: int) -> bool:
    """Tell whether an itemset below the node could be shorter than `last`, or as long with lower codes."""
    room, picks = len(last) - node.length, work.picks[: node.picked]
    if (
        room <= 0
        or len(last) < min_length
        or bound_within(picks, parent.utilities, room, work.spare) < node.floor
    ):
        return False
    if room > node.live:
        return True
    may_be_shorter = room > 1 and len(last) > min_length
    if may_be_shorter and bound_within(picks, parent.utilities, room - 1, work.spare) >= node.floor:
        return True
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
