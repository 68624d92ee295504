"""Cross-selling rules: when a basket has the antecedent, offer the consequent."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from huim.analysis.columns import share
from huim.analysis.index import Index
from huim.analysis.rule_query import RuleQuery, parse
from huim.analysis.splits import Counts, Splits, Splitter
from huim.compiled import clock
from huim.data.columns import amounts, labelled, named, to_pandas
from huim.data.transactions import Transactions
from huim.errors import LimitError, OutputError
from huim.options.rules import RuleOptions
from huim.search.data import Found
from huim.support.arrays import Flags
from huim.support.forks import fork_safe
from huim.support.machine import free_memory
from huim.support.wording import counted
from huim.writers.cells import as_listing
from huim.writers.frames import write_frame
from huim.writers.table import table
from huim.writers.targets import check_target
from huim.writers.visible import visible

if TYPE_CHECKING:
    import pandas as pd

    from huim.results.itemsets import Itemsets


SHARES = ("support", "confidence", "utility_confidence")

_REMEDY = "Split fewer itemsets, or narrow with `min_confidence`, `consequent` or `max_consequent_length`."


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """Rules in the order of the itemsets that they split, and then by confidence descending."""

    frame: pl.DataFrame
    transactions: Transactions
    complete: bool = True
    """False if a limit cut these rules short, or the itemsets that they came from."""
    notes: tuple[str, ...] = ()
    """What the reader of these rules should know, such as why there are none."""

    def __len__(self) -> int:
        return self.frame.height

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.frame.iter_rows(named=True)

    def __getitem__(self, rows: slice) -> Rules:
        if not isinstance(rows, slice):
            raise TypeError(
                "Rules take a slice, as in rules[:10]. For one rule, use rules.to_polars().row(0)."
            )
        return replace(self, frame=self.frame[rows])

    @fork_safe
    def __repr__(self) -> str:
        shown = self[:10]
        size = counted(len(self), "rule") + ("" if self.complete else ", INCOMPLETE")
        title = (
            f"<Rules: {size}>" if len(shown) == len(self) else f"<Rules: the first {len(shown)} of {size}>"
        )
        return "\n".join(
            [title, *(table([shown.summary()], SHARES) if shown else ()), *map(visible, self.notes)]
        )

    @fork_safe
    def filter(self, *conditions: pl.Expr) -> Rules:
        """Keep the rules that pass Polars conditions, such as `pl.col("expected_utility") > 2`."""
        return replace(self, frame=self.frame.filter(*conditions))

    @fork_safe
    def summary(self, narrow: bool = False) -> pl.DataFrame:
        """Return the most telling columns, with display names. A narrow one has both sides in one column."""
        suffix = "_names" if self.transactions.names is not None else "s"
        given, offered = pl.col(f"antecedent{suffix}"), pl.col(f"consequent{suffix}")
        numbers = pl.col("count").alias("baskets"), "confidence", "lift", "utility"
        if narrow:
            rule = as_listing(given) + " => " + as_listing(offered)
            return self.frame.select(*numbers, expected="expected_utility", rule=rule)
        return self.frame.select(
            given.alias("if_the_basket_has"), offered.alias("offer"), *numbers, "expected_utility"
        )

    def to_polars(self) -> pl.DataFrame:
        """Return one row per rule, with the columns that docs/analysis.md defines."""
        return self.frame.clone()

    def to_pandas(self, exact: bool = True) -> pd.DataFrame:
        """Return the same columns. Amounts with fractions are `Decimal` objects, or floats if not `exact`."""
        return to_pandas(self.frame, exact)

    @fork_safe
    def write(
        self, path: str | PathLike[str], format: str | None = None, *, allow_incomplete: bool = False
    ) -> None:
        """Write a .csv, .jsonl, .parquet or .xlsx file. A failure leaves any old one."""
        if not (self.complete or allow_incomplete):
            raise OutputError(
                "These rules are incomplete. To write them anyway, pass `allow_incomplete=True`."
            )
        check_target(Path(path).expanduser(), inputs=filter(None, [self.transactions.path]))
        write_frame(self.frame, path, format, SHARES)


def rules(itemsets: Itemsets, **options: Unpack[RuleOptions]) -> Rules:
    """Split each itemset into rules, whose measures are taken from the baskets."""
    started, transactions = clock(), itemsets.transactions
    query = parse(options, transactions)
    found = itemsets.filter(include=transactions.labels.gather(query.antecedent + query.include)).found
    index = Index(transactions.baskets, found.items, itemsets.stats.threads)
    splitter = Splitter(found, index, _movable(query, len(transactions.labels)))
    expected = 0 if query.least else splitter.count(query.longest)
    frames, held, size = [], 0, 0
    for splits, counts in splitter.splits(query.longest, query.least.get("confidence", 0)):
        frame = _frame(splits, _measures(counts, transactions), query, found, transactions)
        frames.append(frame)
        held, size = held + frame.height, size + int(frame.estimated_size())
        if reason := _limit_passed(query, max(held, expected), size, clock() - started):
            partial = Rules(_in_order(frames, query).head(query.max_results), transactions, complete=False)
            raise LimitError(f"{reason}. {_REMEDY}", partial)
    return Rules(
        _in_order(frames, query), transactions, itemsets.complete, () if held else (_why_none(itemsets),)
    )


def _movable(query: RuleQuery, n_items: int) -> Flags:
    movable = np.full(n_items, not query.consequent)
    movable[query.consequent] = True
    movable[query.antecedent] = False
    return movable


def _measures(counts: Counts, transactions: Transactions) -> pl.DataFrame:
    whole, antecedent, consequent, offered = counts
    return pl.DataFrame(
        {
            "support": whole.counts / len(transactions),
            "confidence": whole.counts / antecedent.counts,
            "lift": whole.counts * len(transactions) / (antecedent.counts * consequent.counts),
            "utility": amounts(pl.Series(whole.utilities), transactions.scale),
            "utility_confidence": share(whole.utilities - offered, antecedent.utilities),
            "expected_utility": offered / (antecedent.counts * 10.0**transactions.scale),
            "count": whole.counts,
            "antecedent_count": antecedent.counts,
        }
    )


def _frame(
    splits: Splits, measures: pl.DataFrame, query: RuleQuery, found: Found, transactions: Transactions
) -> pl.DataFrame:
    """Return the rules that pass the query, in order, with their labels and the `row` of their itemset."""
    passes = np.ones(measures.height, np.bool_)
    for name, least in query.least.items():
        passes &= measures[name].to_numpy() >= least
    order = np.lexsort((-measures["confidence"].to_numpy(), splits.rows))
    order = order[passes[order]]
    splits = splits.take(order)
    sides = {"antecedent": splits.antecedents(found), "consequent": splits.consequents(found)}
    columns = {f"{name}s": labelled(*side, transactions) for name, side in sides.items()}
    columns |= measures[order].to_dict()
    if transactions.names is not None:
        columns |= {f"{name}_names": named(*side, transactions) for name, side in sides.items()}
    return pl.DataFrame({**columns, "row": splits.rows})


def _in_order(frames: list[pl.DataFrame], query: RuleQuery) -> pl.DataFrame:
    frame = pl.concat(frames, rechunk=False)
    if query.longest > 1:  # An itemset's rules are then spread over several batches.
        frame = frame.sort(
            "row", -pl.col("confidence"), pl.col("consequents").list.len(), maintain_order=True
        )
    return frame.drop("row")


def _limit_passed(query: RuleQuery, count: int, size: int, seconds: float) -> str | None:
    if count > query.max_results:
        return f"There are more than {query.max_results:,} rules, which is `max_results`"
    if seconds > query.time_limit:
        return f"Making rules took more than {query.time_limit:g} s, which is `time_limit`"
    if size > 2**26 and 2 * size > free_memory():  # Sorting takes a second copy.
        return "The rules would not fit in memory"
    return None


def _why_none(itemsets: Itemsets) -> str:
    if np.any(np.diff(itemsets.found.starts) > 1):
        return "No rule from these itemsets passes the filters. Loosen them, or mine more with `top_k`."
    return "There are no rules, because no itemset has two items. Mine with `min_length=2`."
