"""Giving a column to a role: the one that the user named, or else the best by its header."""

from collections.abc import Callable, Collection, Sequence

from huim.options import ReadOptions
from huim.readers.columns.questions import ask
from huim.readers.formats.table import COLUMN_KEYWORDS, named_columns
from huim.readers.headers import candidates, keys_of
from huim.support.wording import listed
from huim.values.headers import find_column

DESCRIBING = ("name", "customer", "date", "time", "keep", "category", "negated", "status")
"""A column that one of these keywords names is still free for another role."""


class Chooser:
    """Holds the headers and the user's choices, and gathers notes on the rest."""

    def __init__(
        self,
        headers: Sequence[str],
        options: ReadOptions,
        joined: Collection[str] = (),
        of_joins: Sequence[str] = (),
    ) -> None:
        """`joined` are the headers that come from `products`. Those `of_joins` play no part in a line."""
        self.headers, self.of_joins = [*headers, *of_joins], of_joins
        self.keys = keys_of([header for header in headers if header not in joined]) | keys_of(list(joined))
        self.joined = joined
        self.notes: list[str] = []
        self.keeps_cancelled = options.get("cancelled") == "keep"
        self.unsettled: set[str] = set()
        """Roles about which this table says nothing, such as a discount which is always zero."""
        keywords = [word for word in COLUMN_KEYWORDS if word in options and options.get(word) is not True]
        named = {keyword: named_columns(options, [keyword]) for keyword in keywords}
        self.named = {
            keyword: [find_column(self.headers, name, keyword) for name in names if name]
            for keyword, names in named.items()
            if names
        }
        self.taken = {
            column
            for keyword, columns in self.named.items()
            if keyword not in DESCRIBING
            for column in columns
        }

    def given(self, keyword: str) -> str | None:
        return next(iter(self.named.get(keyword, ())), None)

    def says(self, header: str, concepts: str) -> bool:
        """Whether a header has any of these concepts."""
        return not self.keys.get(header, frozenset()).isdisjoint(concepts.split())

    def names_any(self, *keywords: str) -> bool:
        """Whether the user gave any of these keywords, if only to leave it out."""
        return not self.named.keys().isdisjoint(keywords)

    def groups(self, role: str, *, joined: bool = False) -> list[list[str]]:
        """Return the free columns that fit a role, best first: of the sales, or of the joined products."""
        keys = {
            h: key for h, key in self.keys.items() if h not in self.taken and (h in self.joined) == joined
        }
        return candidates(keys, role)

    def all(self, role: str) -> list[str]:
        return [
            header
            for joined in (False, True)
            for group in self.groups(role, joined=joined)
            for header in group
        ]

    def own(self, role: str) -> list[str]:
        """Return the free columns of the sales that fit a role, best first."""
        return [header for group in self.groups(role) for header in group]

    def about_baskets(self, role: str) -> list[str]:
        """Return the columns of the sales, and then of `join`, that fit a role, free or not."""
        return [header for group in self.groups_about_baskets(role) for header in group]

    def groups_about_baskets(self, role: str) -> list[list[str]]:
        own = {header: key for header, key in self.keys.items() if header not in self.joined}
        return candidates(own, role) + candidates(keys_of(self.of_joins), role)

    def best(
        self,
        keyword: str,
        groups: list[list[str]],
        usable: Callable[[str], bool],
        same: Callable[[str, str], bool],
    ) -> str | None:
        """Return the best usable column. Two of equal merit that differ in what they say are an error."""
        if keyword in self.named:
            return self.given(keyword)
        for group in groups:
            if found := list(filter(usable, group)):
                if not all(same(found[0], other) for other in found[1:]):
                    raise ask(
                        f"The {keyword.replace('_', ' ')} could be any of {listed(found)}.",
                        *((f"If it is {header!r}", {keyword: header}) for header in found),
                    )
                return found[0]
        return None
