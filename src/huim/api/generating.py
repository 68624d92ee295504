"""`huim.generate`."""

from typing import Any, Unpack

from huim import generator
from huim.data.transactions import Transactions
from huim.options.generating import GenerateOptions
from huim.options.signatures import documented
from huim.support.forks import fork_safe


@fork_safe
@documented(GenerateOptions)
def generate(**options: Unpack[GenerateOptions]) -> Transactions:
    """Make synthetic baskets out of recurring patterns, as IBM's Quest does. The defaults give a T10I4D100K.

    Items are labelled from "1". Each has a log-normal price, and each line has a uniform quantity.

    Parameters
    ----------
    {options}

    Raises
    ------
    QueryError
        If an option is out of its range.
    LimitError
        If the data would not fit in memory.

    Examples
    --------
    >>> len(generate(baskets=2_000, seed=7))
    2000
    """
    given: dict[str, Any] = dict(options)
    return generator.generate(generator.Recipe(**given))
