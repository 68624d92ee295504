"""What the reader raises when a table can be read in more than one way."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from huim.errors import InputError


class Choice(NamedTuple):
    case: str
    """When it is right, as in `If it is money`."""
    keywords: Mapping[str, Any]
    outcome: str = ""
    """What it gives, once it has been tried."""


class OpenQuestionError(InputError):
    """A finding, and the keywords that choose each reading."""

    def __init__(self, finding: str, choices: Sequence[Choice] = ()) -> None:
        lines = (f"\n  {case}, give {spelled(keywords)}{outcome}." for case, keywords, outcome in choices)
        super().__init__(finding + "".join(lines))
        self.finding, self.choices = finding, choices


def ask(finding: str, *choices: tuple[str, Mapping[str, Any]]) -> OpenQuestionError:
    return OpenQuestionError(finding, [Choice(*choice) for choice in choices])


def spelled(keywords: Mapping[str, Any]) -> str:
    """Write keywords for a message, as in `item="SKU"`."""
    pairs = (f"{keyword}={json.dumps(value, ensure_ascii=False)}" for keyword, value in keywords.items())
    return f"`{', '.join(pairs)}`"


def option(keyword: str, value: str | list[str]) -> str:
    return spelled({keyword: value})
