"""From a user's options to a search's goal: checked first on their own, and then against the data."""

from huim.query.checks import Query, Settings, check
from huim.query.resolve import ResolvedQuery, Totals, resolve

__all__ = ["Query", "ResolvedQuery", "Settings", "Totals", "check", "resolve"]
