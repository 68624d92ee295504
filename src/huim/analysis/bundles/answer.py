"""From a question to its record: the holdout, a search for each group, and the notes."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from huim.analysis.bundles.holdout import halves
from huim.analysis.bundles.question import Question
from huim.analysis.bundles.reasons import why_no_bundles
from huim.analysis.bundles.record import BundleFindings, holdout_rows, scored_rows
from huim.analysis.bundles.search import BundleSearch
from huim.analysis.bundles.watch import BundleWatch
from huim.analysis.chance import index_of
from huim.analysis.evaluation import recount
from huim.data.attributes import Attributes
from huim.data.findings import Stats
from huim.data.transactions import Transactions
from huim.search.data import Baskets, Found, code_type
from huim.support.arrays import starts_of
from huim.support.wording import counted

IN_FILE_ORDER = "The baskets cannot be told apart by day, so the holdout is the last ones in the data."
FEW = "The fewer baskets a group has, the stronger a bundle must be to show."
BUSY_CUSTOMER, BUSY_FROM = 0.2, 100


class Answer:
    """Fills up as `find` runs. If that is stopped, `record` has the first bundles of the whole answer."""

    def __init__(self, data: Transactions, question: Question) -> None:
        self._question, self._watch = question, BundleWatch(question.settings, question.is_quiet)
        self._notes: list[str] = []
        self._data, self._later = data, None
        if question.holdout is not None:
            self._data, self._later, is_by_date = halves(data, question.holdout)
            self._notes += [] if is_by_date else [IN_FILE_ORDER]
        self._by = question.options.get("by")
        self._groups, self._later_groups = (_split(part, self._by) for part in (self._data, self._later))
        self._parts: list[tuple[Any, Found, pl.DataFrame]] = []
        self._candidates, self._is_complete = 0, False

    def find(self) -> None:
        groups = self._groups or {None: self._data}
        with closing(self._watch):
            for number, (group, data) in enumerate(groups.items()):
                self._search(group, data, number / len(groups), 1 / len(groups))
            self._notes += self._remarks()
        self._is_complete = True

    def record(self) -> BundleFindings:
        question, threads = self._question, self._question.settings.threads
        stats = Stats(
            "bundles", self._candidates, self._watch.seconds, threads, question.options, question.assumed
        )
        found, scores = _put_together(self._parts, self._groups, self._data)
        by = next(iter(self._groups.values())).filters[-1].name if self._groups else None
        return BundleFindings(
            found,
            self._data,
            stats,
            self._is_complete,
            tuple(self._notes),
            scores=scores,
            by=by,
            groups=self._groups,
            later=self._later,
            later_groups=self._later_groups,
        )

    def _search(self, group: Any, data: Transactions, done: float, share: float) -> None:
        goal, threads = self._question.goal(data), self._question.settings.threads
        search, before = BundleSearch(data, goal, threads), sum(part[1].size for part in self._parts)
        try:
            for _ in search.steps():
                self._watch.check(search, before, done + share * len(search.taken) / (goal.top_k or 1))
        finally:
            found = search.found()
            scores = scored_rows(found, data, search.index)
            if self._later is not None:
                later = self._later_groups.get(group) if self._groups else self._later
                scores = scores.hstack(
                    holdout_rows(found, _emptied(data) if later is None else later, threads)
                )
            self._parts.append((group, found, scores))
            self._candidates += search.candidates

    def _remarks(self) -> list[str]:
        without = sum(found.size == 0 for _, found, _ in self._parts)
        if self._groups and without:
            groups = counted(len(self._groups), "group")
            return [f"In {without:,} of {groups}, nothing sells together more than chance explains. {FEW}"]
        if without:
            goal, threads = self._question.goal(self._data), self._question.settings.threads
            return [why_no_bundles(self._data, goal, threads, self._watch.check_time)]
        return _busy_customer(self._data)


def recounted(bundles: BundleFindings, data: Transactions) -> dict[str, Any]:
    """Return the fields that change when the same rows are counted in data with the same item codes."""
    threads, groups, parts = bundles.stats.threads, _split(data, bundles.by), []
    for group, part in bundles.parts():
        if bundles.by and len(part):
            groups.setdefault(group, _emptied(data))
        own = groups.get(group, data)
        found = recount(part.found, own, threads)
        parts.append((group, found, scored_rows(found, own, index_of(own, found.items, threads))))
    found, scores = _put_together(parts if len(bundles) else [], groups, data)
    return {
        "found": found,
        "transactions": data,
        "scores": scores,
        "groups": groups,
        "later": None,
        "later_groups": {},
    }


def _split(data: Transactions | None, by: Any) -> dict[Any, Transactions]:
    return {} if data is None or by is None else data.split(by)


def _emptied(data: Transactions) -> Transactions:
    starts, items, utilities, n_items = data.baskets
    attributes = Attributes(data.attributes.table, data.attributes.rows[:0])
    baskets = Baskets(starts[:1], items[:0], utilities[:0], n_items)
    return replace(data, baskets=baskets, attributes=attributes, orders=None, returns=None)


def _put_together(
    parts: list[tuple[Any, Found, pl.DataFrame]], groups: dict[Any, Transactions], data: Transactions
) -> tuple[Found, pl.DataFrame]:
    if not parts:
        items = np.zeros(0, code_type(data.baskets.n_items))
        nothing = Found(np.zeros(1, np.int64), items, np.zeros(0, np.int64), np.zeros(0, np.int32))
        parts = [(next(iter(groups), None), nothing, scored_rows(nothing, data, index_of(data, items)))]
    names, founds, frames = zip(*parts, strict=True)
    starts = starts_of(np.concatenate([np.diff(found.starts) for found in founds]))
    found = Found(starts, *(np.concatenate([found[column] for found in founds]) for column in (1, 2, 3)))
    scores = pl.concat(frames)
    if groups:
        owners = np.repeat(np.arange(len(names)), [frame.height for frame in frames])
        scores = scores.with_columns(group=pl.Series(names).gather(owners))
    return found, scores


def _busy_customer(data: Transactions) -> list[str]:
    """Warn of a customer so busy that it may be the till's name for nobody, which hides bundles."""
    customers = data.attributes.customers
    busiest = 0 if customers is None else int(np.bincount(customers + 1)[1:].max(initial=0))
    if busiest < max(BUSY_FROM, BUSY_CUSTOMER * len(data)):
        return []
    return [
        f"One customer has {busiest / len(data):.0%} of the baskets, and what it buys counts as one habit. "
        'If it stands for anonymous sales, read with `customer=""`.'
    ]
