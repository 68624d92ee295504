"""Putting the declared keywords into a function's signature and its docstring."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar

from huim.errors import QueryError
from huim.options.flag import Flag

P = ParamSpec("P")
R = TypeVar("R")

PLACEHOLDER = "{options}"


def documented(keywords: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make each key of a `TypedDict` a keyword-only parameter of a function that takes `**options`.

    Type checkers and editors see `Unpack`. `help` and `inspect` see each keyword, and its help where the
    docstring says `{options}`. The function gets only the keywords that are not None.
    """
    hints: dict[str, Any] = keywords.__annotations__

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        known = [*(parameter.name for parameter in own), *hints]

        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> R:
            for name in options:
                one_of(name, known, "There is no option")
            given = {name: value for name, value in options.items() if value is not None or name not in hints}
            return function(*arguments, **given)

        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint.__origin__)
            for name, hint in hints.items()
        ]
        call.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        entries = "\n".join(_entry(name, hint.__metadata__[0]) for name, hint in hints.items())
        call.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(PLACEHOLDER, entries)
        return call

    return decorate


def help_of(flag: Flag) -> str:
    """Return a keyword's help as a caller in Python needs it."""
    choices = f" One of {', '.join(map(repr, flag.choices))}." if flag.choices else ""
    return flag.help + choices + " One or a list." * flag.repeated


def one_of(word: str, choices: Iterable[str], refusal: str) -> str:
    """Return the word if it is among the choices, and otherwise refuse it and name the closest."""
    if word in choices:
        return word
    from difflib import get_close_matches

    close = get_close_matches(word, list(choices), 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The choices are {', '.join(choices)}."
    raise QueryError(f"{refusal} {word!r}. {hint}")


def _entry(name: str, flag: Flag) -> str:
    return f"{name}\n{_wrapped(help_of(flag))}"


@functools.cache
def _wrapped(text: str) -> str:
    return f"    {text}" if len(text) <= 100 else textwrap.indent(textwrap.fill(text, 100), "    ")
