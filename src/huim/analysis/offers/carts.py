"""Finding the items of a cart, as people and programs name them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from huim.data.catalogue import Catalogue
from huim.errors import QueryError
from huim.options import as_list
from huim.support.arrays import Codes

NOT_A_CART = "A cart is one list of labels or names, not a table or a list of carts."
MOST_PARTS = 20
"""Between the commas of one name."""


class Carts:
    """It takes more spellings than the catalogue, since an item that is not found might be offered."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def codes_of(self, cart: Iterable[Any] | Any) -> Codes:
        """Return the distinct codes of the known items, ascending."""
        if hasattr(cart, "columns"):
            raise QueryError(NOT_A_CART)
        return np.array(sorted({code for item in as_list(cart) for code in self.matching(item)}), np.int32)

    def matching(self, item: Any) -> list[int]:
        """Return the codes of a label, a name or a caption. Letter case and spacing only break ties."""
        if codes := self._catalogue.codes_matching(item):
            return codes
        if isinstance(item, Iterable) and not isinstance(item, str):
            raise QueryError(NOT_A_CART)
        return [] if item is None else self._codes_by_spelling.get(_plain(str(item)), [])

    def split(self, text: str) -> list[str]:
        """Split a list at its commas, but for those within the name of an item."""
        parts, items = text.split(","), []
        while parts:
            known = (
                size
                for size in range(min(len(parts), MOST_PARTS), 1, -1)
                if self.matching(",".join(parts[:size]))
            )
            size = next(known, 1)
            items.append(",".join(parts[:size]).strip())
            del parts[:size]
        return [item for item in items if item]

    @cached_property
    def _codes_by_spelling(self) -> dict[str, list[int]]:
        # `Catalogue.captions` would need Polars' threads, which a forked worker does not have.
        labels, names = self._catalogue.labels.to_list(), self._catalogue.names
        codes: dict[str, list[int]] = {}
        for code, (label, name) in enumerate(
            zip(labels, labels if names is None else names.to_list(), strict=True)
        ):
            for text in (label,) if name in (None, label) else (label, name, f"{name} ({label})"):
                codes.setdefault(_plain(str(text)), []).append(code)
        return codes


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
