"""One itemset, traced back to its baskets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl

from huim.analysis.columns import order_ids, share
from huim.analysis.index import Index
from huim.analysis.measures import measure
from huim.data.columns import amounts, to_frame
from huim.data.selection import as_labels
from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.options import ReadOptions
from huim.options.rules import Items
from huim.search.data import Found, code_type
from huim.support.arrays import Array, Codes, Ints, positions_in
from huim.support.forks import fork_safe
from huim.writers.explanation import story

if TYPE_CHECKING:
    from huim.readers import Source


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why an itemset earns what it does. Printing it shows the best rows of each frame."""

    measures: pl.DataFrame
    """One row, with the columns of `Itemsets.measures()`."""
    items: pl.DataFrame
    """Each item's part of the utility, and its own baskets and utility."""
    orders: pl.DataFrame
    """The baskets that hold the itemset, by its utility in them."""
    refunds: pl.DataFrame
    """Returns of its items that the utility does not net, the largest first."""
    additions: pl.DataFrame
    """Every item that shares a basket with it, by the utility of the itemset with that item."""

    @fork_safe
    def __repr__(self) -> str:
        return "\n".join(story(self))


@fork_safe
def explain(source: Source, items: Items, **options: Unpack[ReadOptions]) -> Explanation:
    """Explain any itemset, given by labels or display names, whether or not a search found it."""
    from huim.readers import read

    transactions = read(source, **options)
    baskets = transactions.baskets
    codes = np.array(sorted(set(transactions.codes_of(as_labels(items)))), code_type(baskets.n_items))
    if not len(codes):
        raise QueryError("Name at least one item to explain.")
    index = Index(baskets, codes)
    holders, utilities = index.holders(codes)
    found = Found(
        np.array([0, len(codes)]), codes, utilities.sum(keepdims=True), np.array([len(holders)], np.int32)
    )
    measures = to_frame(found, transactions).hstack(measure(found, transactions, index))
    return Explanation(
        measures=measures,
        items=_items(found, index, transactions),
        orders=_orders(holders, utilities, transactions),
        refunds=_refunds(codes, holders, transactions),
        additions=_additions(codes, holders, utilities, index, transactions),
    )


def _items(found: Found, index: Index, transactions: Transactions) -> pl.DataFrame:
    parts = index.details(found.starts, found.items).parts
    own = index.tally(np.arange(len(found.items) + 1), found.items)
    frame = pl.DataFrame(
        {
            **_identities(found.items, transactions),
            "utility": amounts(pl.Series(parts), transactions.scale),
            "share": share(parts, found.utilities[0]),
            "own_count": own.counts,
            "own_utility": amounts(pl.Series(own.utilities), transactions.scale),
        }
    )
    return frame.sort("utility", descending=True, maintain_order=True)


def _orders(holders: Codes, utilities: Ints, transactions: Transactions) -> pl.DataFrame:
    frame = pl.DataFrame(
        {
            "order": order_ids(holders, transactions),
            "utility": amounts(pl.Series(utilities), transactions.scale),
            "share": share(utilities, utilities.sum()),
        }
    )
    return frame.sort("utility", descending=True, maintain_order=True)


def _refunds(codes: Array, holders: Codes, transactions: Transactions) -> pl.DataFrame:
    returns = transactions.returns
    if returns is None:
        returns = _credit_notes(transactions)
    netted = pl.col("basket").is_in(holders.tolist()).fill_null(False)
    returns = returns.filter(pl.col("item").is_in(codes.tolist()), ~netted).sort("units", maintain_order=True)
    return pl.DataFrame(
        {
            "order": returns["order"],
            **_identities(returns["item"].to_numpy(), transactions),
            "utility": amounts(returns["units"], transactions.scale),
        }
    )


def _credit_notes(transactions: Transactions) -> pl.DataFrame:
    """Stand in for `transactions.returns` with the losses in baskets that have no gain."""
    starts, items, utilities, _ = transactions.baskets
    losses, gains = np.flatnonzero(utilities < 0), np.flatnonzero(utilities > 0)
    owners = np.searchsorted(starts, losses, "right") - 1
    alone = np.diff(np.searchsorted(gains, starts))[owners] == 0
    losses, owners = losses[alone], owners[alone]
    return pl.DataFrame(
        {
            "order": order_ids(owners, transactions),
            "item": items[losses],
            "units": utilities[losses],
            "basket": owners,
        }
    )


def _additions(
    codes: Array, holders: Codes, utilities: Ints, index: Index, transactions: Transactions
) -> pl.DataFrame:
    baskets, scale = transactions.baskets, transactions.scale
    lengths = np.diff(baskets.starts)[holders]
    entries = positions_in(baskets.starts[holders], lengths)
    companions = baskets.items[entries]
    counts, before, offered = np.zeros((3, baskets.n_items), np.int64)
    np.add.at(counts, companions, 1)
    np.add.at(before, companions, np.repeat(utilities, lengths))
    np.add.at(offered, companions, baskets.utilities[entries])
    counts[codes] = 0
    others = np.flatnonzero(counts)
    counts, before, offered = counts[others], before[others], offered[others]
    frame = pl.DataFrame(
        {
            **_identities(others, transactions),
            "utility": amounts(pl.Series(before + offered), scale),
            "count": counts,
            "confidence": counts / len(holders),
            "lift": counts * baskets.size / (len(holders) * index.frequencies[others]),
            "expected_utility": offered / (len(holders) * 10.0**scale),
        }
    )
    return frame.sort("utility", descending=True, maintain_order=True)


def _identities(codes: Array, transactions: Transactions) -> dict[str, pl.Series]:
    columns = {"item": transactions.labels, "name": transactions.names}
    return {title: column.gather(codes) for title, column in columns.items() if column is not None}
