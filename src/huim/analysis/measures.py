"""Why each itemset ranks, and whether its items really sell together."""

import numpy as np
import polars as pl

from huim.analysis.columns import order_ids, share
from huim.analysis.index import Index
from huim.data.columns import amounts, lists, to_frame
from huim.data.findings import Findings
from huim.data.transactions import Transactions
from huim.search.data import Found
from huim.support.arrays import Ints

ONE_ORDER_SHARE, ONE_ITEM_SHARE = 0.5, 0.8
ONE_ORDER = f"one order brings over {ONE_ORDER_SHARE:.0%} of the utility"
ONE_ITEM = f"one item brings over {ONE_ITEM_SHARE:.0%} of the utility"


def measures(itemsets: Findings) -> pl.DataFrame:
    """Return the result's columns, followed by the measures that docs/analysis.md defines."""
    found, transactions = itemsets.found, itemsets.transactions
    index = Index(transactions.baskets, found.items, itemsets.stats.threads)
    return measured(found, transactions, index)


def measured(found: Found, transactions: Transactions, index: Index) -> pl.DataFrame:
    """The same, from an index that has the itemsets' items."""
    details, scale = index.details(found.starts, found.items), transactions.catalogue.scale
    lift, log10_lift = _lifts(found, index.frequencies, len(transactions))
    top_item_share = share(np.maximum.reduceat(details.parts, found.starts[:-1]), found.utilities)
    top_basket_share = share(details.largest, found.utilities)
    has_company = pl.Series(np.diff(found.starts) > 1)
    return to_frame(found, transactions.catalogue, len(transactions)).with_columns(
        utility_per_basket=share(found.utilities, found.counts * 10.0**scale),
        share=share(found.utilities, transactions.baskets.utilities.sum()),
        lift=lift,
        log10_lift=log10_lift,
        bond=share(found.counts, details.with_any),
        item_utilities=lists(found.starts, details.parts).list.eval(amounts(pl.element(), scale)),
        top_item_share=top_item_share,
        top_order=order_ids(details.top_basket, transactions),
        top_basket_utility=amounts(pl.Series(details.largest), scale),
        top_basket_share=top_basket_share,
        rests_on_one_order=(top_basket_share > ONE_ORDER_SHARE).fill_null(False),
        rests_on_one_item=(top_item_share > ONE_ITEM_SHARE).fill_null(False) & has_company,
    )


def _lifts(found: Found, frequencies: Ints, baskets: int) -> tuple[pl.Series, pl.Series]:
    """Return each support over the product of its items' supports, and the logarithm of that.

    The product itself would underflow. Here every factor but the first is at least 1, so the running product
    leaves the range of a float only if the lift does, and then it stays at the greatest float.
    """
    firsts, frequencies = found.starts[:-1], np.maximum(frequencies, 1)
    factors = (baskets / frequencies)[found.items]
    factors[firsts] = found.counts / frequencies[found.items[firsts]]
    with np.errstate(over="ignore", divide="ignore"):
        lifts = np.minimum(np.multiply.reduceat(factors, firsts), np.finfo(np.float64).max)
        logarithms = np.add.reduceat(np.log10(factors, out=factors), firsts)
    return pl.Series(lifts), pl.Series(np.where(found.counts > 0, logarithms, np.nan), nan_to_null=True)
