"""Cross-selling rules: when a basket has the antecedent, offer the consequent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from huim.analysis.columns import share
from huim.analysis.index import Index
from huim.analysis.rule_query import RuleQuery, parse
from huim.analysis.splits import Counts, Splits, Splitter
from huim.compiled import clock
from huim.data.columns import amounts, coded, labelled, named
from huim.data.findings import Findings
from huim.data.selection import picked, with_items
from huim.data.transactions import Transactions
from huim.errors import LimitError
from huim.search.data import Found
from huim.support.arrays import Flags, starts_of
from huim.support.machine import has_memory


def split_into_rules(itemsets: Findings, options: Mapping[str, Any]) -> pl.DataFrame:
    """Split each itemset into rules, whose measures are taken from the baskets.

    The `partial` of a `LimitError` is the frame of the rules so far.
    """
    started, transactions, found = clock(), itemsets.transactions, itemsets.found
    query, catalogue = parse(options, transactions), transactions.catalogue
    needed = catalogue.labels.gather(query.antecedent + query.include)
    found = picked(found, with_items(found.starts, found.items, catalogue, needed) & (found.counts > 0))
    index = Index(transactions.baskets, found.items, itemsets.stats.threads)
    splitter = Splitter(found, index, _movable(query, len(catalogue)))
    expected = 0 if query.least else splitter.count(query.longest)
    frames, held, size, limits = [], 0, 0, query.limits
    try:
        for splits, counts in splitter.splits(query.longest, query.least.get("confidence", 0)):
            frames.append(_frame(splits, _measures(counts, transactions), query, found, transactions))
            held, size = held + frames[-1].height, size + int(frames[-1].estimated_size())
            limits.check_size(max(held, expected))
            limits.check_time(clock() - started)
            if not has_memory(2 * size):  # Sorting takes a second copy.
                raise limits.out_of_memory()
    except LimitError as error:
        raise LimitError(
            str(error), _in_order(frames, query).head(int(min(held, limits.max_results)))
        ) from None
    return _in_order(frames, query)


def recounted(rules: pl.DataFrame, transactions: Transactions) -> pl.DataFrame:
    """Return the same rules with their measures in other data, whose catalogue has all their items."""
    catalogue = transactions.catalogue
    given, offered = (coded(rules[side], catalogue) for side in ("antecedents", "consequents"))
    starts, items = coded(rules["antecedents"].list.concat(rules["consequents"]), catalogue)
    index = Index(transactions.baskets, items)
    earned = starts_of(index.details(starts, items).parts)
    offered_utility = earned[starts[1:]] - earned[starts[:-1] + np.diff(given[0])]
    counts = Counts(index.tally(starts, items), index.tally(*given), index.tally(*offered), offered_utility)
    with np.errstate(divide="ignore", invalid="ignore"):
        return rules.with_columns(_measures(counts, transactions).fill_nan(None))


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
            "utility": amounts(pl.Series(whole.utilities), transactions.catalogue.scale),
            "utility_confidence": share(whole.utilities - offered, antecedent.utilities),
            "expected_utility": offered / (antecedent.counts * 10.0**transactions.catalogue.scale),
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
    columns = {f"{name}s": labelled(*side, transactions.catalogue) for name, side in sides.items()}
    columns |= measures[order].to_dict()
    if transactions.catalogue.names is not None:
        columns |= {f"{name}_names": named(*side, transactions.catalogue) for name, side in sides.items()}
    return pl.DataFrame({**columns, "row": splits.rows})


def _in_order(frames: list[pl.DataFrame], query: RuleQuery) -> pl.DataFrame:
    frame = pl.concat(frames, rechunk=False)
    if query.longest > 1:  # An itemset's rules are then spread over several batches.
        frame = frame.sort(
            "row", -pl.col("confidence"), pl.col("consequents").list.len(), maintain_order=True
        )
    return frame.drop("row")


def why_no_rules(itemsets: Findings) -> str:
    if np.any(np.diff(itemsets.found.starts) > 1):
        return "No rule from these itemsets passes the filters. Loosen them, or mine more with `top_k`."
    return "There are no rules, because no itemset has two items. Mine with `min_length=2`."
