"""Keywords, alone or in messages, spelled as the command's flags."""

import ast
import re
import shlex
from collections.abc import Mapping
from typing import Any

from huim.options import Options

KEYWORDS = {*Options.__annotations__, "stream", "format", "measures", "long", "save", "spark"}
"""The names that are flags. Each command adds its own."""


def as_flags(options: Mapping[str, Any]) -> str:
    """Spell keywords and their values as they would be typed in a shell."""
    return shlex.join(flag_words(options))


def flag_words(options: Mapping[str, Any]) -> list[str]:
    """Return the command's arguments that stand for these keywords."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag_name(name if value else f"no_{name}"))
        elif value is not None:
            for one in value if isinstance(value, list | tuple | set | frozenset) else [value]:
                words += [flag_name(name), "..." if one is ... else str(one)]
    return words


def with_flags(message: str) -> str:
    """Turn `top_k` and `exclude="DOT"`, in backticks, into --top-k and --exclude DOT."""
    return re.sub(r"`([^`\n]+)`", lambda match: _respelled(match[1]) or match[0], message)


def _respelled(code: str) -> str | None:
    if code in KEYWORDS:
        return flag_name(code)
    if code in ("huim.stream", "huim.stream()"):
        return "--stream"
    if call := re.fullmatch(
        r"(?:huim\.)?(mine|count|bundles|compare|offers|inspect|explain|rules|generate)(?:\(\))?", code
    ):
        return f"`huim {call[1]}`"
    try:
        given: Any = ast.parse(f"f({code})", mode="eval").body
        options = {keyword.arg: _value(keyword.value) for keyword in given.keywords}
    except (SyntaxError, ValueError, AttributeError):
        return None
    return as_flags(options) if not given.args and options.keys() <= KEYWORDS else None


def _value(node: ast.expr) -> Any:
    """Return a literal's value, or the name of a placeholder such as `N`."""
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)


def flag_name(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
