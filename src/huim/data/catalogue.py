"""What is known of the items and their amounts, whichever baskets they are in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from huim.errors import QueryError
from huim.options import as_list
from huim.support.arrays import Codes, Ints
from huim.support.forks import Portable
from huim.support.wording import listed
from huim.values.distinct import distinct_rows
from huim.values.headers import matching_column

UtilityKind = Literal["profit", "revenue", "units", "utility"]
"""What the amounts are. It is plain "utility" where the data does not say."""

NO_CATEGORY = -1


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue(Portable):
    """The search knows an item by its code, which is its position in each of these columns."""

    labels: pl.Series
    """In their sort order, so that codes sort as labels do."""
    scale: int = 0
    """Amounts are whole numbers of `10 ** -scale`."""
    names: pl.Series | None = None
    """Display names, where the data has them. An item without one shows its label."""
    categories: pl.DataFrame | None = None
    """A column of text for each level, finest first. It is null where an item has no category."""
    unit_profits: tuple[Decimal, ...] | None = None
    """Unit values, where a `prices` table was given."""
    utility_kind: UtilityKind = "utility"
    currency: str | None = None
    """A symbol or a code, as the data writes it."""
    parents: Ints | None = None
    """Where the categories have codes too, after those of the items: each code's parent, or `NO_CATEGORY`."""
    levels: pl.Series | None = None
    """With `parents`, each code's level: "item", or the column that its category is from."""
    level_numbers: Ints | None = None
    """The same as 0 for an item, and one more for each level."""
    paths: pl.Series | None = None
    """With `parents`, what identifies each code in any data. A category's label depends on the others'."""
    taxonomy: Mapping[str, str] | None = None
    """Each child's parent, where the categories were given so. It may know of items that were not sold."""

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def captions(self) -> pl.Series:
        """What to call each item: its name, followed by its label if another item has that name too."""
        labels = self.labels.cast(pl.String)
        if self.names is None:
            return labels
        return self.names.zip_with(self.names.is_unique(), self.names + " (" + labels + ")").fill_null(labels)

    def amount(self, units: int) -> int | Decimal:
        """Return the amount that a whole number of units stands for."""
        return Decimal(f"{units}e-{self.scale}") if self.scale else units

    def category_codes(self, level: str, keyword: str = "category") -> Codes:
        """Number each item's category at this level, or give `NO_CATEGORY`. `keyword` is for the error.

        A category is its whole path, so two of one name under different parents differ.
        """
        levels = [] if self.categories is None else self.categories.columns
        if self.categories is None or (column := matching_column(levels, level)) is None:
            known = f"The categories are {listed(levels)}." if levels else "The data has none."
            raise QueryError(f"`{keyword}` names {level!r}, which was not read as a `category`. {known}")
        _, codes = distinct_rows(self.categories[levels[levels.index(column) :]])
        return np.where(self.categories[column].is_null().to_numpy(), np.int32(NO_CATEGORY), codes)

    def codes_of(self, labels: Iterable[Any] | Any) -> list[int]:
        """Return the code of one or more labels or display names. `39` and `"39"` are the same label."""
        codes = []
        for label in as_list(labels):
            matches = self.codes_matching(label)
            if len(matches) != 1:
                raise QueryError(self._why_no_code(label, matches))
            codes.append(matches[0])
        return codes

    def codes_matching(self, label: Any) -> list[int]:
        """Return the code that has this label, or else all that have it as their name. It may be none."""
        text = str(int(label) if isinstance(label, float) and label.is_integer() else label)
        code = self._codes_by_label.get(text, self._codes_by_label.get(text.strip()))
        return self._codes_by_name.get(text.strip(), []) if code is None else [code]

    @cached_property
    def _codes_by_label(self) -> dict[str, int]:
        return {str(label): code for code, label in enumerate(self.labels.to_list())}

    @cached_property
    def _codes_by_name(self) -> dict[str, list[int]]:
        codes: dict[str, list[int]] = {}
        for code, name in enumerate([] if self.names is None else self.names.to_list()):
            codes.setdefault(name, []).append(code)
        shared = {name: those for name, those in codes.items() if len(those) > 1}
        labels = self.labels.to_list() if shared else []
        captions = {f"{name} ({labels[code]})": [code] for name, those in shared.items() for code in those}
        return captions | codes

    def _why_no_code(self, label: Any, matches: list[int]) -> str:
        if matches:
            labels = ", ".join(map(repr, self.labels.gather(matches[:10])))
            return f"{len(matches)} items are named {label!r}. Give one of their labels: {labels}."
        from difflib import get_close_matches

        known = {text.casefold(): text for text in (*self._codes_by_name, *self._codes_by_label)}
        wanted = str(label).strip().casefold()
        close = get_close_matches(wanted, known, 3) or [text for text in known if wanted in text][:3]
        hint = f" Did you mean {' or '.join(repr(known[text]) for text in close)}?" if close else ""
        return f"The data has no item {label!r}.{hint}"
