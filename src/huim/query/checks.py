"""What can be checked before any data is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from huim.errors import QueryError
from huim.options import QueryOptions, ReadOptions, as_list, those_of
from huim.options.asking import ALGORITHMS, DEFAULT_MAX_RESULTS, KINDS, LEVELS
from huim.options.signatures import one_of
from huim.query import numbers
from huim.query.limits import Limits
from huim.query.numbers import Quantity
from huim.support.machine import cores

MOST_THREADS = 1024
THRESHOLDS = frozenset({"min_utility", "item_min_utility", "beta"})


@dataclass(frozen=True)
class Query:
    """The query options, checked and exact."""

    given: Mapping[str, Any]
    """The options as the user wrote them."""
    reading: ReadOptions
    """How to read files, which goes for a file of thresholds too."""
    min_utility: Quantity | None = None
    min_support: Quantity | None = None
    top_k: int | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_bond: Fraction | None = None
    kind: str = "all"
    levels: str | None = None
    average: bool = False


@dataclass(frozen=True)
class Settings:
    """The run options, checked."""

    algorithm: str
    threads: int
    limits: Limits
    progress: bool


def check(options: Mapping[str, Any], holds: bool = False) -> tuple[Query, Settings]:
    """Check every option that is not about reading. A search that `holds` its results has a default limit."""
    options = {name: value for name, value in options.items() if value is not None}
    if holds:
        options.setdefault("max_results", DEFAULT_MAX_RESULTS)
    query = _query(those_of(QueryOptions, options), those_of(ReadOptions, options))
    return query, _settings(options, query)


def _query(given: dict[str, Any], reading: ReadOptions) -> Query:
    for name in ("include", "exclude"):
        if labels := as_list(given.pop(name, None)):
            given[name] = labels
    if (average := given.pop("average", False)) not in (False, True):
        raise QueryError(f"`average` must be True or False, not {average!r}.")
    given |= {"average": True} if average else {}
    readers: dict[str, Any] = {
        "levels": lambda value, _: one_of(str(value).lower(), LEVELS, "`levels` cannot be"),
        "average": lambda *_: True,
        "min_utility": numbers.amount,
        "min_support": numbers.support,
        "top_k": numbers.whole_number,
        "min_length": lambda value, name: numbers.whole_number(value, name, least=0),
        "max_length": numbers.whole_number,
        "min_bond": numbers.share,
        "kind": lambda value, _: one_of(str(value).lower(), KINDS, "`kind` cannot be"),
    }
    query = Query(
        given, reading, **{name: read(given[name], name) for name, read in readers.items() if name in given}
    )
    if query.min_length and query.max_length and query.min_length > query.max_length:
        raise QueryError(f"`min_length={query.min_length}` is above `max_length={query.max_length}`.")
    if query.kind == "maximal" and THRESHOLDS.isdisjoint(given):
        raise QueryError('`kind="maximal"` needs a threshold: give `min_utility` or `item_min_utility`.')
    if (query.kind, query.levels) == ("closed", "mixed"):
        raise QueryError(
            '`kind="closed"` has no meaning with `levels="mixed"`: a category is in every basket of its '
            "items, but an itemset cannot have both, so it has no one closure. "
            'Use `levels="same"` or `kind="maximal"`.'
        )
    if "glmu" in given and "beta" not in given:
        raise QueryError("`glmu` is the floor for the thresholds that `beta` makes, so it needs `beta`.")
    if "beta" in given and (others := sorted(THRESHOLDS.intersection(given) - {"beta"})):
        raise QueryError(f"`beta` and `{others[0]}` both set the thresholds. Give one; `glmu` is the floor.")
    return query


def _settings(options: Mapping[str, Any], query: Query) -> Settings:
    algorithm = one_of(str(options.get("algorithm", "auto")).lower(), ALGORITHMS, "`algorithm` cannot be")
    is_threaded = algorithm == "auto" or _check_named(algorithm, query)
    if "threads" in options:
        threads = numbers.whole_number(options["threads"], "threads")
    else:
        threads = cores() if is_threaded else 1
    if threads > MOST_THREADS:
        raise QueryError(f"`threads` can be at most {MOST_THREADS}, not {threads}.")
    return Settings(
        algorithm,
        threads,
        limits=Limits.of(options),
        progress=bool(options.get("progress")),
    )


def _check_named(algorithm: str, query: Query) -> bool:
    """Refuse the options that a published algorithm lacks. Return whether it is a threaded one."""
    from huim.search.lists.settings import SETTINGS

    needs = {name: "item_min_utility" if name in ("beta", "glmu") else name for name in query.given}
    if query.kind == "all":
        needs.pop("kind", None)
    for name, need in needs.items():
        if need not in SETTINGS[algorithm].options:
            able = [other for other, setting in SETTINGS.items() if setting.options >= set(needs.values())]
            others = " or ".join(f'`algorithm="{other}"`' for other in [*able[-1:], "auto"])
            raise QueryError(f"The algorithm {algorithm} has no `{name}`. Use {others}.")
    return SETTINGS[algorithm].threaded
