"""From a user's options to a search's goal: checked first on their own, and then against the data.

One request has three forms. `Options` are the keywords as given. A `Query` has them checked and exact. A
`Goal` has them as the item codes and whole units of one set of data, and is all that the search sees.
"""

from huim.query.checks import Query, Settings, check
from huim.query.resolve import ResolvedQuery, resolve

__all__ = ["Query", "ResolvedQuery", "Settings", "check", "resolve"]
