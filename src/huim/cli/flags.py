"""Flags made from the keywords' declarations, and keywords in messages turned back into flags."""

import ast
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_type_hints

import click

from huim.options import Flag, Options

F = TypeVar("F", bound=Callable[..., Any])

_KEYWORDS = {*Options.__annotations__, "stream", "format", "measures", "spark"}


class Option(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *arguments: Any, heading: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.heading = heading


class Command(click.Command):
    """A command whose help groups its options under their headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "heading", "Other options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def flags(keywords: type, without: tuple[str, ...] = ()) -> Callable[[F], F]:
    """Give a command a flag for each key of a `TypedDict`. Its function gets only those that were given."""
    heading = (keywords.__doc__ or "Other options").splitlines()[0].rstrip(".")
    hints = get_type_hints(keywords, include_extras=True)
    _KEYWORDS.update(hints)

    def decorate(function: F) -> F:
        for name, hint in reversed(hints.items()):
            for flag in getattr(hint, "__metadata__", ()):
                if name not in without:
                    function = _option(name, flag, heading)(function)
        return function

    return decorate


def _option(name: str, flag: Flag, heading: str) -> Callable[[F], F]:
    def keep_if_given(context: click.Context, _: click.Parameter, value: Any) -> None:
        if value is not None and value != ():
            context.params[name] = list(value) if flag.repeated else value

    spelling, help_text = _flag_name(name), with_flags(flag.help)
    settings: dict[str, Any] = {"type": flag.type, "metavar": flag.metavar, "multiple": flag.repeated}
    if flag.type is bool:
        spelling, settings = f"{spelling}/{_flag_name('no_' + name)}", {"default": None}
    elif flag.choices:
        settings["type"] = click.Choice(flag.choices, case_sensitive=False)
    return click.option(
        spelling,
        cls=Option,
        heading=heading,
        help=help_text,
        expose_value=False,
        callback=keep_if_given,
        **settings,
    )


def as_flags(options: Mapping[str, Any]) -> str:
    """Spell keywords and their values as they would be typed in a shell."""
    return shlex.join(flag_words(options))


def flag_words(options: Mapping[str, Any]) -> list[str]:
    """Return the command's arguments that stand for these keywords."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(_flag_name(name if value else f"no_{name}"))
        elif value is not None:
            for one in value if isinstance(value, list | tuple | set | frozenset) else [value]:
                words += [_flag_name(name), "..." if one is ... else str(one)]
    return words


def with_flags(message: str) -> str:
    """Turn `top_k` and `exclude="DOT"`, in backticks, into --top-k and --exclude DOT."""
    return re.sub(r"`([^`\n]+)`", lambda match: _respelled(match[1]) or match[0], message)


def _respelled(code: str) -> str | None:
    if code in _KEYWORDS:
        return _flag_name(code)
    if code in ("huim.stream", "huim.stream()"):
        return "--stream"
    if call := re.fullmatch(r"(?:huim\.)?(mine|count|inspect|explain|rules|generate)(?:\(\))?", code):
        return f"`huim {call[1]}`"
    try:
        given: Any = ast.parse(f"f({code})", mode="eval").body
        options = {keyword.arg: _value(keyword.value) for keyword in given.keywords}
    except (SyntaxError, ValueError, AttributeError):
        return None
    return as_flags(options) if not given.args and options.keys() <= _KEYWORDS else None


def _value(node: ast.expr) -> Any:
    """Return a literal's value, or the name of a placeholder such as `N`."""
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)


def _flag_name(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
