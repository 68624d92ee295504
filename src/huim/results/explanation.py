"""One itemset, traced back to its baskets."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from huim.data.catalogue import Catalogue
from huim.results.base import Result
from huim.writers.display import SIDES
from huim.writers.explanation import SHARES, explanation_text
from huim.writers.views import text_as_html


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """Why an itemset earns what it does. `huim.explain` returns it. It prints each frame's best rows.

    As a `Result`, its one row is that of `measures`.

    Attributes
    ----------
    measures
        One row, with the columns of `Itemsets.measures`.
    items
        Each item's part of the utility, and its own baskets and utility.
    orders
        The baskets that hold the itemset, by its utility in them.
    refunds
        Returns of its items that the utility does not net, the largest first.
    additions
        Every item that shares a basket with it, by the utility of the itemset with that item.
    """

    _ROWS = "measures"
    _SIDES = SIDES
    _SHARES = SHARES

    measures: pl.DataFrame
    items: pl.DataFrame
    orders: pl.DataFrame
    refunds: pl.DataFrame
    additions: pl.DataFrame
    notes: tuple[str, ...] = ()
    catalogue: Catalogue | None = None
    inputs: tuple[str, ...] = ()
    """The paths that were read, which `write` refuses to overwrite."""

    def __repr__(self) -> str:
        return "\n".join(explanation_text(vars(self)))

    def _repr_html_(self) -> str:
        return text_as_html(repr(self))

    def _inputs(self) -> Iterable[str]:
        return self.inputs
