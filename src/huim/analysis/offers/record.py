"""The offers for every item, with all that is needed to serve carts. `Offers` adds the common methods."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from huim.analysis.offers.carts import Carts
from huim.analysis.offers.reasons import Reasons
from huim.analysis.offers.recommender import Recommender
from huim.analysis.offers.trial import TrialRecord
from huim.data.transactions import Transactions
from huim.options.offering import PER_ITEM
from huim.query.numbers import whole_number


@dataclass(frozen=True, eq=False, repr=False)
class OfferRecord:
    frame: pl.DataFrame
    """Items with the most baskets first, each with its offers by `rank`. `docs/offers.md` has the columns."""
    transactions: Transactions
    options: Mapping[str, Any]
    """What was asked, with `per_item`, `rank` and `threads` filled in."""
    carts: Carts
    recommender: Recommender
    reasons: Reasons
    fees: list[Any]
    """The labels of the items that were taken for fees."""
    trial: TrialRecord | None = None
    """With `holdout`, how the offers did on the latest baskets."""
    notes: tuple[str, ...] = ()

    # This needs none of Polars' threads. It is here, out of reach of `fork_safe`, so that the forked workers
    # of a web server answer for themselves.
    def recommend(self, cart: Iterable[Any] | Any, n: int = PER_ITEM) -> pl.DataFrame:
        """Return the best offers for a cart. Several threads may call this at once.

        Parameters
        ----------
        cart
            Labels or display names, in any letter case. Unknown ones are passed over, and an empty cart gets
            the best sellers.
        n
            How many offers. There are fewer only if the shop has no more that may be offered.

        Returns
        -------
        polars.DataFrame
            The table's columns from `rank` on, best offer first.

        Raises
        ------
        QueryError
            If `n` is not a whole number from 1 up, or `cart` is a table or a list of carts.

        Examples
        --------
        >>> import huim
        >>> huim.offers([["tea", "milk"], ["tea", "milk"], ["jam"]]).recommend(["tea"])["offer"].to_list()
        ['milk', 'jam']
        """
        codes = self.carts.codes_of(cart)
        return self.reasons.rows(
            self.recommender.serve(np.array([0, len(codes)]), codes, whole_number(n, "n"))
        )
