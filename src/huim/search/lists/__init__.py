"""The utility-list engine, of which the published algorithms are settings. See docs/algorithms.md.

Inside it an item is its rank by ascending TWU. `first` makes the lists of single items, `pairs` the pair
tables, `joins` the list of `Pxy` from those of `Px` and `Py`, and `walk` visits them depth first.
"""

from typing import TYPE_CHECKING, Any

from huim.search.lists.settings import SETTINGS

if TYPE_CHECKING:
    from huim.search.lists.engine import UtilityLists
else:

    def __getattr__(name: str) -> Any:
        """Import the engine on first use, so that reading `SETTINGS` loads no Numba."""
        if name != "UtilityLists":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from huim.search.lists.engine import UtilityLists

        return UtilityLists


__all__ = ["SETTINGS", "UtilityLists"]
