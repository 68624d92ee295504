"""From groups to their differences, in order and explained."""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from huim.analysis.comparison import reasons
from huim.analysis.comparison.candidates import Candidates, GoalFor, candidates_of
from huim.analysis.comparison.counting import holders_of, steps_of
from huim.analysis.comparison.differences import Differences, course
from huim.analysis.comparison.groups import Grouping
from huim.analysis.comparison.significance import Verdicts, verdicts
from huim.analysis.comparison.watch import ComparisonWatch
from huim.analysis.index import Index
from huim.data.columns import labelled, named
from huim.support.arrays import Array, Codes, Ints, positions_in, starts_of

REASONS = dict.fromkeys(("cause", "status", "status_item", "trend"), pl.String)


class Request(NamedTuple):
    goal_for: GoalFor
    candidates: int
    top_k: int | None
    distinct: bool
    threads: int
    watch: ComparisonWatch


def differences_of(groups: Grouping, request: Request) -> Differences:
    candidates = candidates_of(groups, request.goal_for, request.candidates, request.threads, request.watch)
    request.watch.status = "comparing"
    index = Index(groups.baskets, candidates.items)
    passed = _passed(groups, index, candidates, request.watch)
    rows = np.lexsort((passed.groups, passed.candidates, -np.abs(passed.changes)))
    if request.distinct:
        rows = _distinct(passed, rows, candidates, len(groups), request.goal_for(groups.whole).include)
    shown = passed.take(rows[: request.top_k])
    moving = passed.candidates[~groups.is_partial[passed.groups]]
    frame = _figures(groups, candidates, shown).hstack(
        _reasons(groups, index, candidates, shown, set(moving.tolist()), request.watch)
    )
    return Differences(
        frame.select(pl.exclude("names"), pl.selectors.by_name("names", require_all=False)),
        groups,
        compared=len(candidates.needed),
        differing=len(np.unique(passed.candidates[rows])),
        total_rows=len(rows),
        noun=_noun(np.diff(candidates.starts)[passed.candidates[rows]]),
        notes=(*groups.notes, *_notes(groups, candidates, request, len(rows))),
    )


def _passed(groups: Grouping, index: Index, candidates: Candidates, watch: ComparisonWatch) -> Verdicts:
    starts, items, needed, _ = candidates
    parts = [Verdicts._make(np.zeros(0, np.int64) for _ in Verdicts._fields)]
    for rows in steps_of(groups, index, starts, items):
        part = verdicts(
            groups, holders_of(groups, index, starts[rows.start : rows.stop + 1], items), needed[rows]
        )
        parts.append(part._replace(candidates=part.candidates + rows.start))
        watch.check()
    return Verdicts._make(np.concatenate(column) for column in zip(*parts, strict=True))


def _distinct(
    passed: Verdicts, rows: Ints, candidates: Candidates, n_groups: int, include: Collection[int]
) -> Ints:
    """Skip a bundle if half of its items are in those before it that differ the same way in its group."""
    taken_items: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)
    taken, kept = set(), []
    for row in rows.tolist():
        candidate, group = int(passed.candidates[row]), int(passed.groups[row])
        way = group, bool(passed.counts[row] > passed.usual_counts[row])
        if n_groups == 2 and group:  # A rise in one is a fall in the other, and both rows stay or go.
            way = 0, not way[1]
        itemset = _itemset(candidates, candidate).tolist()
        own = set(itemset).difference(include) if len(itemset) > 1 else set()
        if (way, candidate) in taken or 2 * len(own & taken_items[way]) < max(len(own), 1):
            taken.add((way, candidate))
            taken_items[way] |= own
            kept.append(row)
    return np.array(kept, np.int64)


def _figures(groups: Grouping, candidates: Candidates, shown: Verdicts) -> pl.DataFrame:
    catalogue, sizes = groups.whole.catalogue, groups.sizes[shown.groups]
    itemsets = _itemsets(candidates, shown.candidates)
    rates, rest_rates = shown.counts / sizes, shown.rest_counts / (groups.baskets.size - sizes)
    with np.errstate(divide="ignore"):
        ratios, adjusted = rates / rest_rates, shown.counts / shown.usual_counts
    buyers = pl.Series(shown.buyers)
    return pl.DataFrame(
        {
            "group": groups.names.gather(shown.groups),
            "itemset": labelled(*itemsets, catalogue),
            "count": shown.counts,
            "rate": rates,
            "rest_rate": rest_rates,
            "ratio": ratios,
            "utility_change": shown.changes / 10.0**catalogue.scale,
            "p_value": shown.p_values.astype(float),
            "adjusted_ratio": adjusted,
            "customers": buyers if groups.has_customers else buyers.clear(len(buyers)),
            **({} if catalogue.names is None else {"names": named(*itemsets, catalogue)}),
        }
    )


def _reasons(
    groups: Grouping,
    index: Index,
    candidates: Candidates,
    shown: Verdicts,
    moving: Collection[int],
    watch: ComparisonWatch,
) -> pl.DataFrame:
    """Return the columns of `REASONS`. The `moving` candidates differ in a group that is no part period."""
    order = np.argsort(shown.candidates)
    chosen, firsts = np.unique(shown.candidates[order], return_index=True)
    courses = course(groups, index, *_itemsets(candidates, chosen))
    captions = groups.whole.catalogue.captions
    cells: list[Any] = [None] * len(order)
    for place, (begin, end) in enumerate(pairwise([*firsts.tolist(), len(order)])):
        itemset = _itemset(candidates, chosen[place])
        sales = reasons.item_sales(groups, index, itemset)
        trend = reasons.trend(groups, courses[0][place], courses[1][place], chosen[place] in moving)
        for row in order[begin:end].tolist():
            group, count, usual = int(shown.groups[row]), shown.counts[row], shown.usual_counts[row]
            cause = sales.cause(group, count, usual) if len(itemset) > 1 else None
            statuses = (reasons.status(groups, counts, group, count > usual) for counts in sales.counts)
            marks = (
                (one, captions[item]) for one, item in zip(statuses, itemset.tolist(), strict=True) if one
            )
            cells[row] = (cause, *next(marks, (None, None)), trend)
        watch.check()
    return pl.DataFrame(cells, REASONS, orient="row")


def _notes(groups: Grouping, candidates: Candidates, request: Request, n_rows: int) -> list[str]:
    notes = []
    if partial := groups.captions.filter(groups.is_partial).to_list():
        notes.append(f"The data has only part of {' and of '.join(partial)}, where no fall is reported.")
    lengths = np.diff(candidates.starts)
    if not candidates.are_all:
        notes.append(
            f"Of the bundles, the {np.sum(lengths > 1):,} with the most gain were compared. "
            f"For more, give `candidates` a number above {request.candidates}."
        )
    if not n_rows:
        has_items = request.goal_for(groups.whole).min_length == 1
        reason = "A small difference, or one among few customers, can go unseen."
        if not (len(lengths) or has_items):
            reason = "There is no bundle to compare: no items sell together beyond chance."
        notes.append(reason + " To compare single items, add `max_length=1`." * (not has_items))
    return notes


def _noun(lengths: Array) -> str:
    return "bundle" if (lengths > 1).all() else "item" if (lengths == 1).all() else "itemset"


def _itemset(candidates: Candidates, number: int) -> Codes:
    return candidates.items[candidates.starts[number] : candidates.starts[number + 1]]


def _itemsets(candidates: Candidates, numbers: Ints) -> tuple[Ints, Codes]:
    lengths = np.diff(candidates.starts)[numbers]
    return starts_of(lengths), candidates.items[positions_in(candidates.starts[numbers], lengths)]
