"""The options of `bundles`: checked before any data is read, and then put into the terms of the data."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from huim.analysis.bundles.goal import BundleGoal
from huim.analysis.bundles.holdout import Holdout, holdout_of
from huim.data.catalogue import NO_CATEGORY
from huim.data.groups import PERIODS
from huim.data.transactions import Transactions
from huim.errors import HuimError, QueryError
from huim.options import ReadOptions, as_list, those_of
from huim.options.bundles import BundleQueryOptions
from huim.query import Settings, check, resolve
from huim.query.checks import Query
from huim.query.numbers import whole_number
from huim.readers import Source
from huim.readers.config import with_config
from huim.support.arrays import Codes
from huim.values.headers import matching_column

DEFAULTS = {
    name: getattr(BundleGoal, name)
    for name in ("top_k", "min_support", "min_length", "max_length", "distinct")
}
LONGEST = 64
WAYS_OUT = "Try a lower `max_length`, a higher `min_support` or a lower `top_k`."


@dataclass(frozen=True)
class Question:
    options: Mapping[str, Any]
    """Every option that is in force."""
    assumed: tuple[str, ...]
    query: Query
    """The options that `mine` has too."""
    settings: Settings
    holdout: Holdout | None
    is_quiet: bool
    """Only `progress=False` keeps a long search from saying how to shorten it."""

    def goal(self, data: Transactions) -> BundleGoal:
        # A category in `include` is refused here, as `resolve` would advise `levels`, which bundles lack.
        data.catalogue.codes_of(self.options.get("include"))
        shared = resolve(self.query, data, assume=False).goal
        return BundleGoal(
            top_k=shared.top_k,
            distinct=self.options["distinct"],
            min_support=max(2, shared.min_support),
            min_length=max(2, shared.min_length),
            max_length=shared.max_length,
            include=shared.include,
            exclude=shared.exclude,
            categories=_categories(data, self.options.get("across")),
        )


def question_of(options: Mapping[str, Any]) -> Question:
    given = those_of(BundleQueryOptions, options)
    query = check(given)[0]
    # The default for one length gives way to the other, and to the included items.
    longest = max(BundleGoal.max_length, query.min_length or 0, len(query.given.get("include", ())) + 1)
    in_force = DEFAULTS | {"max_length": longest} | given | dict(query.given)
    if not 2 <= whole_number(in_force["max_length"], "max_length") <= LONGEST:
        raise QueryError(f"A bundle has 2 to {LONGEST} items, so it cannot have {in_force['max_length']}.")
    if in_force["distinct"] not in (True, False):
        raise QueryError(f"`distinct` must be True or False, not {in_force['distinct']!r:.60}.")
    query, settings = check({**options, **in_force})
    limits = settings.limits._replace(noun="bundles", ways_out=WAYS_OUT)
    assumed = tuple(name for name in DEFAULTS if name not in given)
    holdout, is_quiet = holdout_of(given.get("holdout")), options.get("progress") is False
    return Question(in_force, assumed, query, replace(settings, limits=limits), holdout, is_quiet)


def reading_for(source: Source, options: Mapping[str, Any]) -> Any:
    """Return the options for reading, with the columns that `by` and `across` name."""
    for name in ("by", "across"):
        if not isinstance(options.get(name), str | None):
            raise QueryError(f"`{name}` must be the name of one column, not {options[name]!r:.60}.")
    reading = those_of(ReadOptions, options)
    if isinstance(source, Transactions):
        return reading
    by, across, known = options.get("by"), options.get("across"), with_config(reading)
    wanted = {
        "keep": None if str(by).casefold() in (*PERIODS, "customer", "date") else by,
        "category": across if known.get("taxonomy") is None else None,
    }
    for keyword, column in wanted.items():
        columns = as_list(known.get(keyword))
        if column is not None and matching_column(columns, str(column)) is None:
            reading[keyword] = [*columns, column]
    return reading


@contextmanager
def blaming_by_and_across(options: Mapping[str, Any]) -> Iterator[None]:
    """Have an error about a column that `reading_for` added name the option that the user gave."""
    try:
        yield
    except HuimError as error:
        for given, keyword in (("by", "keep"), ("across", "category")):
            wrong = f"`{keyword}` names {options.get(given)!r}"
            error.args = (str(error).replace(wrong, wrong.replace(keyword, given, 1)),)
        raise


def _categories(data: Transactions, across: str | None) -> Codes | None:
    if across is None:
        return None
    categories = data.catalogue.category_codes(str(across), "across")
    if len(np.unique(categories[categories != NO_CATEGORY])) < 2:
        raise QueryError(f"`across` needs two categories or more, and {across!r} has fewer.")
    return categories
