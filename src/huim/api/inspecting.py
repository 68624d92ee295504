"""`huim.inspect`."""

from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from huim.api.mining import mine
from huim.data.columns import amounts
from huim.data.reading import Step
from huim.data.transactions import Transactions
from huim.errors import LimitError, OutputError
from huim.options import ReadOptions
from huim.options.reading import INSPECTION_SECONDS
from huim.options.signatures import documented
from huim.readers import Source, read
from huim.readers.config import config_text
from huim.results.inspection import Inspection
from huim.search.totals import item_totals
from huim.support.arrays import starts_of
from huim.support.forks import fork_safe
from huim.writers.targets import check_target, opened

SIZES = (10, 100, 1000)


@fork_safe
@documented(ReadOptions)
def inspect(
    source: Source,
    *,
    time_limit: float = INSPECTION_SECONDS,
    save: str | PathLike[str] | None = None,
    **options: Unpack[ReadOptions],
) -> Inspection:
    """Show how the data is read, what is in it, and which thresholds are worth trying.

    Parameters
    ----------
    source
        Anything that `huim.read` takes. To ask several questions, read once and pass the `Transactions`.
    time_limit
        The seconds that each of the three searches for a threshold may take.
    save
        A TOML file to write the reading to. As `config`, it reads later files in the same way.
    {options}

    Raises
    ------
    InputError
        If the data cannot be read, or could be read in more than one way.
    QueryError
        If an option is invalid, or the options contradict each other.
    OutputError
        If the reading cannot be saved.

    Examples
    --------
    >>> inspect("examples/groceries.csv").formula
    'Quantity x (Unit Price - Unit Cost)'
    """
    data = read(source, options).plain
    if save is not None:
        save_reading(data, options, save)
    utilities, reading = data.baskets.utilities, data.reading
    best_items = _best_items(data)
    thresholds, unfinished = _thresholds(data, time_limit)
    return Inspection(
        source=data.source,
        columns=reading.columns if reading else {},
        formula=reading.formula if reading else None,
        baskets=len(data),
        items=len(best_items),
        lengths=_lengths(data),
        total_utility=data.total_utility,
        losses=data.catalogue.amount(int(utilities.sum(where=utilities < 0))),
        refund_baskets=reading.refund_baskets if reading and not data.filters else _count_all_negative(data),
        left_out=reading.left_out if reading else {},
        best_items=best_items,
        thresholds=thresholds,
        unfinished=unfinished,
        notes=data.notes,
        steps=_steps(data),
        utility_kind=data.utility_kind,
        currency=data.currency,
        period=data.period,
        filters=tuple(map(str, data.filters)),
        inputs=data.inputs,
    )


def save_reading(data: Transactions, options: ReadOptions, target: str | PathLike[str]) -> None:
    """Write the config that reads other files as these options have read the data."""
    path = Path(target).expanduser()
    if path.suffix.lower() != ".toml":
        raise OutputError(f"`save` writes a TOML file, so its name must end in .toml, which {path} does not.")
    check_target(path)
    text = config_text(data, options, path.parent)
    with opened(path) as file:
        file.write(text.encode())


def _steps(data: Transactions) -> tuple[Step, ...]:
    """Return the reader's steps, and one more for what was filtered out after reading."""
    steps = data.reading.steps if data.reading else ()
    later = data.total_utility - sum(step.amount for step in steps)
    return (*steps, Step("Filtered out after reading", 0, Decimal(later))) if steps and later else steps


def _lengths(data: Transactions) -> dict[str, float]:
    if not len(data):
        return {}
    lengths = np.diff(data.baskets.starts)
    least, median, high, most = np.quantile(lengths, [0, 0.5, 0.99, 1], method="inverted_cdf").tolist()
    return {"min": least, "median": median, "mean": float(lengths.mean()), "p99": high, "max": most}


def _count_all_negative(data: Transactions) -> int:
    starts = data.baskets.starts
    losses = np.diff(starts_of(data.baskets.utilities < 0)[starts])
    return int(np.count_nonzero((losses == np.diff(starts)) & (losses > 0)))


def _best_items(data: Transactions) -> pl.DataFrame:
    totals, catalogue = item_totals(data.baskets), data.catalogue
    columns = {
        "item": catalogue.labels,
        **({} if catalogue.names is None else {"name": catalogue.names}),
        "utility": amounts(pl.Series(totals.utilities), catalogue.scale),
        "count": totals.counts,
    }
    return (
        pl.DataFrame(columns)
        .filter(pl.col("count") > 0)
        .sort("utility", descending=True, maintain_order=True)
    )


def _thresholds(data: Transactions, time_limit: float) -> tuple[dict[int, int | Decimal], tuple[int, ...]]:
    """Return the utility of the k-th best itemset for each size found in time, and the other sizes."""
    thresholds: dict[int, int | Decimal] = {}
    for index, size in enumerate(SIZES):
        try:
            found = mine(data, top_k=size, time_limit=time_limit).found
        except LimitError:
            return thresholds, SIZES[index:]
        if found.size:
            thresholds[found.size] = data.catalogue.amount(int(found.utilities[-1]))
        if found.size < size:
            break
    return thresholds, ()
