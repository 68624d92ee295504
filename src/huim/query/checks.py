"""What can be checked before any data is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from huim.errors import QueryError
from huim.options import Options, QueryOptions, ReadOptions
from huim.options.asking import ALGORITHMS, KINDS
from huim.query import numbers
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


@dataclass(frozen=True)
class Settings:
    """The run options, checked."""

    algorithm: str
    threads: int
    max_results: int | None
    time_limit: float | None
    progress: bool


def check(options: Mapping[str, Any]) -> tuple[Query, Settings]:
    """Check every option that is not about reading."""
    for name in options:
        _one_of(name, Options.__annotations__, "There is no option")
    options = {name: value for name, value in options.items() if value is not None}
    query = _query(_those_of(QueryOptions, options), _those_of(ReadOptions, options))
    return query, _settings(options, query)


def _those_of(group: type, options: Mapping[str, Any]) -> Any:
    return {name: options[name] for name in group.__annotations__ if name in options}


def _query(given: dict[str, Any], reading: ReadOptions) -> Query:
    for name in ("include", "exclude"):
        if labels := listed(given.pop(name, ())):
            given[name] = labels
    readers: dict[str, Any] = {
        "min_utility": numbers.amount,
        "min_support": numbers.support,
        "top_k": numbers.whole_number,
        "min_length": lambda value, name: numbers.whole_number(value, name, least=0),
        "max_length": numbers.whole_number,
        "min_bond": numbers.share,
        "kind": lambda value, _: _one_of(str(value).lower(), KINDS, "`kind` cannot be"),
    }
    query = Query(
        given, reading, **{name: read(given[name], name) for name, read in readers.items() if name in given}
    )
    if query.min_length and query.max_length and query.min_length > query.max_length:
        raise QueryError(f"`min_length={query.min_length}` is above `max_length={query.max_length}`.")
    if query.kind == "maximal" and THRESHOLDS.isdisjoint(given):
        raise QueryError('`kind="maximal"` needs a threshold: give `min_utility` or `item_min_utility`.')
    if "glmu" in given and "beta" not in given:
        raise QueryError("`glmu` is the floor for the thresholds that `beta` makes, so it needs `beta`.")
    if "beta" in given and (others := sorted(THRESHOLDS.intersection(given) - {"beta"})):
        raise QueryError(f"`beta` and `{others[0]}` both set the thresholds. Give one; `glmu` is the floor.")
    return query


def listed(labels: Any) -> list[Any]:
    return list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str | bytes) else [labels]


def _settings(options: Mapping[str, Any], query: Query) -> Settings:
    algorithm = _one_of(str(options.get("algorithm", "auto")).lower(), ALGORITHMS, "`algorithm` cannot be")
    is_threaded = algorithm == "auto" or _check_named(algorithm, query)
    if "threads" in options:
        threads = numbers.whole_number(options["threads"], "threads")
    else:
        threads = cores() if is_threaded else 1
    if threads > MOST_THREADS:
        raise QueryError(f"`threads` can be at most {MOST_THREADS}, not {threads}.")
    most, seconds = options.get("max_results"), options.get("time_limit", float("inf"))
    return Settings(
        algorithm,
        threads,
        max_results=None if most is None else numbers.whole_number(most, "max_results", least=0),
        time_limit=None if seconds == float("inf") else float(numbers.number(seconds, "time_limit")),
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


def _one_of(word: str, choices: Iterable[str], refusal: str) -> str:
    if word in choices:
        return word
    close = get_close_matches(word, list(choices), 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The choices are {', '.join(choices)}."
    raise QueryError(f"{refusal} {word!r}. {hint}")
