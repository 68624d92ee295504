"""Offers for every item and any cart, and how they did on later baskets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import polars as pl

from huim.analysis.offers.record import OfferRecord
from huim.analysis.offers.trial import TrialRecord, try_on
from huim.options import ReadOptions
from huim.options.signatures import documented
from huim.results.base import ROWS_SHOWN, Result
from huim.writers.display import origin
from huim.writers.offers import headline, summary
from huim.writers.targets import FRAME_FORMATS, Sink

if TYPE_CHECKING:
    from huim.readers import Source
    from huim.writers.views import View


@dataclass(frozen=True, eq=False, repr=False)
class Trial(TrialRecord, Result):
    """How offers did on later baskets, and how plain best sellers did. A row is a dict of the columns.

    One item of each basket was hidden. `hits` is the share of the `carts` whose offers named it, `money` is
    what those named earned per cart, and `coverage` is the share of the items that were ever offered.
    """

    _SHARES = ("hits", "coverage")

    def _view(self) -> View:
        from huim.writers.views import View

        return View([f"<Trial on {origin(self.transactions)}>"], self.frame, self._SHARES, self.notes)

    def _about(self) -> list[str]:
        return [f"Offers tried on {origin(self.transactions)}", *self.notes]

    def _inputs(self) -> Iterable[str]:
        return self.transactions.inputs


@dataclass(frozen=True, eq=False, repr=False)
class Offers(OfferRecord, Result):
    """The best offers for every item, as one flat table, and `recommend` for any cart.

    `huim.offers` returns them. A row is a dict of the columns. Slicing and filtering pick rows of the table,
    and do not change what `recommend` and `evaluate` do. A pickled `Offers` holds the sales.

    Attributes
    ----------
    transactions
        The data that they were learned from.
    fees
        The labels of the items that were taken for fees, and so are never offered.
    trial
        With `holdout`, the `Trial` on the latest baskets. Otherwise None.
    """

    _SHARES = ("confidence",)
    _FORMATS = (*FRAME_FORMATS, "html")

    @documented(ReadOptions)
    def evaluate(self, later: Source, **options: Unpack[ReadOptions]) -> Trial:
        """Try the offers on other baskets: hide one item of each, and make `per_item` offers for the rest.

        Parameters
        ----------
        later
            Anything that `huim.read` takes. Items are matched by their labels.
        {options}

        Returns
        -------
        Trial
            Hits, money and coverage, of the offers and of plain best sellers.

        Raises
        ------
        InputError
            If the data cannot be read, has none of these items, or has no basket of two or more.

        Examples
        --------
        >>> import huim
        >>> huim.offers([["tea", "milk"]] * 2).evaluate([["tea", "milk"], ["tea"]])[0]["hits"]
        1.0
        """
        from huim.analysis.evaluation import comparable, differences

        data, asked = comparable(later, options, self.transactions.catalogue), self.options
        frame, verdict = try_on(data, self.recommender, asked["per_item"], asked["rank"], asked["threads"])
        learned, tried = self.transactions.period, data.period
        overlaps = learned and tried and max(learned[0], tried[0]) < min(learned[1], tried[1])
        warning = "These days overlap those that the offers were learned from, which may flatter the offers."
        cautions = (*[warning] * bool(overlaps), *differences(self.transactions, data))
        return Trial(frame, data, (verdict, *cautions))

    def _view(self) -> View:
        from huim.writers.views import View

        first = f"the first {ROWS_SHOWN} of " * (len(self) > ROWS_SHOWN)
        title = f"<Offers: {first}{headline(self)}>"
        return View([title], summary(self.frame.head(ROWS_SHOWN)), self._SHARES, self.notes)

    def _for_people(self) -> pl.DataFrame:
        return summary(self.frame)

    def _about(self) -> list[str]:
        return [headline(self), *self.notes]

    def _inputs(self) -> Iterable[str]:
        return self.transactions.inputs

    def _write(self, sink: Sink, format: str, long: bool = False) -> None:
        if format != "html":
            return super()._write(sink, format, long)
        from huim.report.offers import render

        catalogue, trial = self.transactions.catalogue, self.trial
        counts = pl.col("item").replace_strict(catalogue.labels, self.recommender.model.counts)
        rows, figures = self.frame.with_columns(item_count=counts), None if trial is None else trial.frame
        sink.write(render(rows, self.transactions, self.options, self.notes, figures).encode())
        return None
