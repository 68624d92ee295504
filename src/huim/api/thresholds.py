"""`huim.item_thresholds`."""

from decimal import Decimal
from typing import Any, Unpack

from huim.options import Amount, ReadOptions
from huim.options.signatures import documented
from huim.query.thresholds import proportional_thresholds
from huim.readers import Source, read


@documented(ReadOptions)
def item_thresholds(
    source: Source, *, beta: Amount, glmu: Amount = 0, **options: Unpack[ReadOptions]
) -> dict[Any, int | Decimal]:
    """Give each item the threshold `max(beta * its unit profit, glmu)`, for use as `item_min_utility`.

    Unit profits come from the `prices` table, or else are the greatest common divisor of the item's
    utilities. Thresholds are rounded up to the data's smallest unit, which changes no result.

    Parameters
    ----------
    source
        Anything that `huim.read` takes. To ask several questions, read once and pass the `Transactions`.
    beta
        The factor on each unit profit.
    glmu
        The least threshold: an amount, or a percentage of all gains.
    {options}

    Raises
    ------
    InputError
        If the data cannot be read, or could be read in more than one way.
    QueryError
        If an option is invalid, or the options contradict each other.

    Examples
    --------
    >>> item_thresholds([{"a": 6, "b": 1}, {"a": 9}], beta=10, glmu=20)
    {'a': 30, 'b': 20}
    """
    transactions = read(source, options)
    units = proportional_thresholds(transactions, beta, glmu).tolist()
    amounts = {threshold: transactions.catalogue.amount(threshold) for threshold in set(units)}
    return dict(zip(transactions.items, map(amounts.__getitem__, units), strict=True))
