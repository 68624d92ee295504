"""Lines that are in a table twice, since exports overlap or were pasted together."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence, mostly
from huim.readers.columns.questions import OpenQuestionError, ask
from huim.support.arrays import Codes, Flags, Ints
from huim.support.wording import counted
from huim.values.distinct import distinct_rows, distinct_values

FEW = 3


@dataclass(frozen=True)
class Repeats:
    """Two equal lines in one receipt are usually two sales, so only these signs make one a repeat."""

    columns: tuple[str, ...]
    """What a repeat has in common with its first, besides the order and the item."""
    line_id: str | None = None
    file: str | None = None

    def find(self, rows: pl.DataFrame, orders: Codes, items: pl.Series) -> Flags | None:
        """Return which rows are there again later. The later export is the more up to date."""
        if self.line_id:
            parts = np.arange(len(rows), dtype=np.int32)
        elif self.file:
            parts = distinct_values(rows[self.file])[1]
        elif (pasted := _pasted(orders)) is not None:
            places, parts = pasted
            among = self._again(rows[places], orders[places], items.gather(places), parts)
            return None if among is None else np.bincount(places[among], minlength=len(rows)) > 0
        else:
            return None
        return self._again(rows, orders, items, parts)

    def _again(self, rows: pl.DataFrame, orders: Codes, items: pl.Series, parts: Codes) -> Flags | None:
        # Only an order that is in several parts can repeat.
        chosen = _comes_again(orders + 1, parts) & (orders >= 0) & items.is_not_null().to_numpy()
        if self.line_id:
            chosen &= rows[self.line_id].is_not_null().to_numpy()
        if not chosen.any():
            return None
        suspects = np.isin(orders, orders[chosen], kind="table")
        columns = [rows[column] for column in dict.fromkeys([*self.columns, self.line_id]) if column]
        keys = pl.DataFrame([pl.Series("\0order", orders), items.rename("\0item"), *columns])
        repeated = chosen.copy()
        repeated[suspects] &= _comes_again(distinct_rows(keys.filter(suspects))[1], parts[suspects])
        # Orders that merely share their ids also have a line in common now and then.
        is_copy = mostly(repeated[chosen], 0.5 if self.file else 0.9) and (self.file or repeated.sum() >= FEW)
        return repeated if repeated.any() and (self.line_id or is_copy) else None

    def question(self, count: int) -> OpenQuestionError:
        how = f"with the same {self.line_id!r}" if self.line_id else "in the same orders"
        where = "in two of the files or sheets" if self.file else f"there twice, {how}"
        return ask(
            f"{counted(count, 'line')} {'is' if count == 1 else 'are'} {where}.",
            ("If they were exported twice", {"repeats": "drop"}),
            ("If they are all sales", {"repeats": "keep"}),
        )


def _pasted(orders: Codes) -> tuple[Ints, Codes] | None:
    """If orders have their lines together and yet some stand twice, return their rows with each one's run."""
    starts = np.flatnonzero(np.append(True, orders[1:] != orders[:-1])[: len(orders)])
    of_runs = orders[starts] + 1
    times = np.bincount(of_runs, minlength=1)
    times[0] = 0  # the rows with no order
    if len(starts) >= 0.8 * len(orders) or not 1 < times.max() <= FEW:
        return None
    places = np.flatnonzero(np.repeat(times[of_runs] > 1, np.diff(starts, append=len(orders))))
    return places, np.searchsorted(starts, places, side="right").astype(np.int32)


def _comes_again(keys: Codes, parts: Codes) -> Flags:
    """Whether each row's key is also in a later part."""
    last = np.zeros(keys.max(initial=0) + 1, np.int32)
    np.maximum.at(last, keys, parts)
    again: Flags = last[keys] != parts
    return again


def choose_repeats(
    chooser: Chooser, evidence: Evidence, item: str, columns: list[str], file: str | None
) -> Repeats:
    def tells_lines_apart(header: str) -> bool:
        ids, items = evidence.codes(header), evidence.codes(item)
        lines = np.unique(np.column_stack([evidence.orders, ids, items])[ids >= 0], axis=0)
        distinct = len(np.unique(lines[:, 0] + 1j * lines[:, 1]))
        return (
            distinct >= 0.97 * len(lines) > 0
            and len(np.unique(ids)) > 1
            and (chooser.says(header, "id") or not evidence.same_labels(header, item))
        )

    return Repeats(tuple(columns), next(filter(tells_lines_apart, chooser.own("line_id")), None), file)
