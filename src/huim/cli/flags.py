"""Flags made from the keywords' declarations."""

from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

import click

from huim.options import Flag
from huim.options.spelling import KEYWORDS, flag_name, with_flags

F = TypeVar("F", bound=Callable[..., Any])


class Option(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *arguments: Any, heading: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.heading = heading


class Command(click.Command):
    """A command whose help groups its options under their headings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse a flag that is given twice and has room for one value, where Click would keep the last."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            is_switch = isinstance(option, click.Option) and option.is_flag and not option.secondary_opts
            if given.count(option) > 1 and not (option.multiple or is_switch):
                raise click.UsageError(
                    f"{option.opts[-1]} is given more than once, but takes one value.", ctx
                )
        return super().parse_args(ctx, args)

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
    KEYWORDS.update(hints)

    def decorate(function: F) -> F:
        for name, hint in reversed(hints.items()):
            for flag in getattr(hint, "__metadata__", ()):
                if name not in without:
                    function = _option(name, flag, heading)(function)
        return function

    return decorate


def switch(name: str, heading: str, help: str) -> Callable[[F], F]:
    """Give a command a flag that takes no value, and has no keyword."""
    return click.option(name, cls=Option, heading=heading, is_flag=True, help=help)


def _option(name: str, flag: Flag, heading: str) -> Callable[[F], F]:
    def keep_if_given(context: click.Context, _: click.Parameter, value: Any) -> None:
        if value is not None and value != ():
            context.params[name] = list(value) if flag.repeated else value

    spelling, help_text = flag_name(name), with_flags(flag.help) + " Repeatable." * flag.repeated
    settings: dict[str, Any] = {"type": flag.type, "metavar": flag.metavar, "multiple": flag.repeated}
    if flag.type is bool:
        spelling, settings = f"{spelling}/{flag_name('no_' + name)}", {"default": None}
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
