"""Matching a column's header in any case and spelling."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from huim.errors import InputError
from huim.support.wording import listed


@functools.lru_cache(4096)
def key_of(header: str) -> str:
    """Reduce `Unit Price (USD)`, `unit_price` and `UnitPrice` to `unitprice`."""
    text = unicodedata.normalize("NFKD", header).casefold().replace("%", "pct").replace("#", "no")
    text = re.sub(
        r"(?<=\w)\s*[(\[](?!pct|no\b)[^)\]]*[)\]]|[\s_](?:in )?(?:usd|eur|gbp|cad|aud|inr)\s*$", "", text
    )
    return re.sub(r"[\W_]", "", text)


def matching_column(headers: Sequence[str], name: str) -> str | None:
    """Return the header that has this name: exactly, or else in another case or spelling."""
    for form in (str, str.strip, lambda text: re.sub(r"[\s_-]", "", text.casefold()), key_of):
        same = [header for header in headers if form(header) == form(name)]
        if len(same) == 1 and form(name):
            return same[0]
    return None


def find_column(headers: Sequence[str], wanted: object, keyword: str) -> str:
    """Return the header that a keyword names, or say that there is none."""
    name = str(wanted)
    if header := matching_column(headers, name):
        return header
    close = get_close_matches(name, headers, 1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    raise InputError(
        f"`{keyword}` names {name!r}, which is not a column. {hint}The columns are {listed(headers)}."
    )
