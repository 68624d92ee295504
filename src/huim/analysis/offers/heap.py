"""Choosing the best of some ids by their scores, in place. Of equal scores, the lower id is better."""

from huim.analysis.offers.sales import Floats
from huim.compiled import compiled, inlined
from huim.support.arrays import Codes


@compiled
def keep_best(ids: Codes, scores: Floats, most: int) -> int:
    """Move the best to the front, in no order, and return how many they are. The others are lost."""
    if len(ids) > most:
        _make_heap(ids[:most], scores)
        for at in range(most, len(ids)):
            if _is_worse(ids[0], scores[0], ids[at], scores[at]):
                _sink(ids[:most], scores, 0, ids[at], scores[at])
    return min(most, len(ids))


@compiled
def sort_best_first(ids: Codes, scores: Floats) -> None:
    _make_heap(ids, scores)
    for end in range(len(ids) - 1, 0, -1):
        last, last_score = ids[end], scores[end]
        ids[end], scores[end] = ids[0], scores[0]
        _sink(ids[:end], scores, 0, last, last_score)


@inlined
def _is_worse(one: int, score: float, other: int, other_score: float) -> bool:
    return (score < other_score) | ((score == other_score) & (one > other))


@compiled
def _make_heap(ids: Codes, scores: Floats) -> None:
    """Put the worst first, and each parent before its better children."""
    for at in range(len(ids) // 2 - 1, -1, -1):
        _sink(ids, scores, at, ids[at], scores[at])


@compiled
def _sink(ids: Codes, scores: Floats, at: int, moved: int, score: float) -> None:
    while 2 * at + 1 < len(ids):
        child = 2 * at + 1
        if child + 1 < len(ids):
            child += _is_worse(ids[child + 1], scores[child + 1], ids[child], scores[child])
        if not _is_worse(ids[child], scores[child], moved, score):
            break
        ids[at], scores[at], at = ids[child], scores[child], child
    ids[at], scores[at] = moved, score
