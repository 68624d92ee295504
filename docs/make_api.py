"""Write docs/api.md from the signatures, the docstrings and the keywords' declarations."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import huim
from huim.options import QueryOptions, ReadOptions, RunOptions
from huim.options.signatures import help_of

PAGE = Path(__file__).with_name("api.md")
GROUPS = {"reading": ReadOptions, "query": QueryOptions, "running": RunOptions}
INTRODUCTION = """# API reference

`help(huim.mine)` shows the same for each name, with an example.
Keywords default to `None`, which means "not given", and each is also a flag.
[Spark](spark.md) has its own page.
`python docs/make_api.py` writes this one.
"""


def page() -> str:
    members = {name: getattr(huim, name) for name in huim.__all__ if not name.startswith("_")}
    errors = {
        name: kind
        for name, kind in members.items()
        if inspect.isclass(kind) and issubclass(kind, BaseException)
    }
    parts = [INTRODUCTION, "## Functions"]
    for name, member in members.items():
        if inspect.isfunction(member):
            parts += [f"### `huim.{name}{_signature(member)}`", *_described(member)]
    for title, group in GROUPS.items():
        rows = [(f"`{name}`", help_of(hint.__metadata__[0])) for name, hint in group.__annotations__.items()]
        parts += [f"## Keywords for {title}", _table(("Keyword", "Meaning"), rows)]
    parts.append("## Classes")
    for name, member in members.items():
        if inspect.isclass(member) and name not in errors:
            parts += [f"### `huim.{name}`", *_described(member), *_methods(member)]
    parts += [
        "## Errors",
        _table(("Error", "Meaning"), [(f"`huim.{name}`", _summary(kind)) for name, kind in errors.items()]),
    ]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _signature(function: object) -> str:
    parameters = inspect.signature(function).parameters.values()
    shown = [
        str(one.replace(annotation=one.empty))
        for one in parameters
        if one.name != "self" and (one.kind != one.KEYWORD_ONLY or one.default is not None)
    ]
    has_more = any(one.kind == one.KEYWORD_ONLY and one.default is None for one in parameters)
    return f"({', '.join(shown + ['...'] * has_more)})"


def _summary(member: object) -> str:
    return " ".join(inspect.getdoc(member).split("\n\n")[0].split())


def _described(member: object) -> Iterator[str]:
    """Yield the prose, and a table for each list of parameters, attributes or errors."""
    prose, *rest = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(member))
    yield prose
    for title, text in zip(rest[::2], rest[1::2], strict=True):
        if title != "Examples":
            entries = {
                name: " ".join(body.split())
                for name, body in re.findall(r"(?m)^(\S.*)\n?((?: .*\n?)*)", text)
            }
            groups = [
                group
                for group, keywords in GROUPS.items()
                if keywords.__annotations__.keys() <= entries.keys()
            ]
            shared = {name for group in groups for name in GROUPS[group].__annotations__}
            rows = [(f"`{name}`", body) for name, body in entries.items() if name not in shared]
            links = ", ".join(f"[{group}](#keywords-for-{group})" for group in groups)
            yield _table((title, ""), rows + [("...", f"The keywords for {links}.")] * bool(groups))


def _methods(kind: type) -> Iterator[str]:
    own = {
        name: member
        for name, member in vars(kind).items()
        if inspect.isfunction(member) and name[0] != "_" and member.__doc__
    }
    if own:
        yield _table(
            ("Methods", ""), [(f"`{name}{_signature(one)}`", _summary(one)) for name, one in own.items()]
        )


def _table(titles: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    return "\n".join(
        f"| {left} | {right.replace('|', '&#124;')} |" for left, right in [titles, ("---", "---"), *rows]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
