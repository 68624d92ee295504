"""What a table's headers say: the roles that each column could play, and which row is the header."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from huim.readers.meaning import UNKNOWN, Meaning, fits, meaning_of, words_of
from huim.readers.vocabulary import LAYOUTS, ROLES
from huim.values.headers import key_of

MONEY_ROLES = ("profit", "margin", "revenue", "price")
NUMBER = re.compile(r"\W*[0-9][0-9.,]*\W*")


def keys_of(headers: Sequence[str]) -> dict[str, Meaning]:
    """Return each header's meaning, given the others around it."""
    plain = {header: re.sub(r" \([0-9]+\)$", "", header) for header in headers}
    meanings = {header: meaning_of(text) for header, text in plain.items()}
    spelled = {key_of(text): header for header, text in plain.items()}
    for signature, known in LAYOUTS.values():
        if all(key_of(header) in spelled for header in signature):
            found = ((spelled.get(key_of(header)), meaning) for header, meaning in known.items())
            return meanings | {header: frozenset(meaning.split()) for header, meaning in found if header}
    if not any(candidates(meanings, role) for role in ("code", "name")) and (noun := _goods(meanings)):
        about = {header: words for header in headers if (words := words_of(header))[:1] == [noun]}
        meanings |= {header: meaning_of(" ".join(["item", *words[1:]])) for header, words in about.items()}
    return meanings


def _goods(meanings: Mapping[str, Meaning]) -> str | None:
    """Return an unknown noun that heads a family of columns, as in `pizza_name` and `pizza_size`."""

    def nouns(rule: str) -> set[str]:
        return {words_of(header)[0] for header, meaning in meanings.items() if fits(meaning, rule)}

    return min(nouns("~ name") & nouns("~ category|pack|price"), default=None)


@functools.lru_cache(16384)
def rank_of(meaning: Meaning, role: str) -> int | None:
    """Return how well a header fits a role, from 0 for the best, or None if it does not."""
    return next((rank for rank, rule in enumerate(ROLES[role]) if fits(meaning, rule)), None)


@functools.lru_cache(4096)
def _best_role(meaning: Meaning) -> str | None:
    roles = (
        role
        for role in ROLES
        if role not in ("bare_id", "status", "refund", "weight", "shipping", "discount_type")
    )
    return next((role for role in roles if rank_of(meaning, role) is not None), None)


def candidates(keys: Mapping[str, Meaning], role: str) -> list[list[str]]:
    """Return the headers that could play a role, in groups of equal merit, best first."""
    ranks = {header: rank for header, key in keys.items() if (rank := rank_of(key, role)) is not None}
    return [[header for header in ranks if ranks[header] == rank] for rank in sorted(set(ranks.values()))]


def with_roles(headers: Sequence[str], *roles: str) -> list[str]:
    keys = keys_of(headers)
    return list(dict.fromkeys(h for role in roles for group in candidates(keys, role) for h in group))


def has_role(header: str, *roles: str) -> bool:
    """Whether a header plainly has one of these roles. Only an id may have an unknown word in it."""
    meaning = meaning_of(header)
    is_plain = UNKNOWN not in meaning or "id" in meaning
    return is_plain and any(rank_of(meaning, role) is not None for role in roles)


def header_score(cells: Sequence[str], named: Iterable[str]) -> int:
    """Count the roles, and the columns named by the user, that a row has headers for."""
    worded = [cell for cell in cells if 0 < len(cell) < 60 and not cell[0].isdigit()]
    roles = {_best_role(meaning) for meaning in map(meaning_of, worded) if UNKNOWN not in meaning} - {None}
    return len(roles) + 2 * len(set(map(key_of, worded)) & ({key_of(name) for name in named} - {""}))


def find_header(rows: Sequence[Sequence[str]], named: Iterable[str]) -> int | None:
    """Return which of a table's first rows is its header, or None if it starts with data."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [index for index, width in enumerate(widths) if width > min(1, max(widths) - 1)]
    worded = [index for index in wide if not any(map(NUMBER.fullmatch, rows[index]))]
    scores = {index: header_score(rows[index], named) for index in (*wide[:1], *worded[:20])}
    best = max(scores, key=lambda index: scores[index], default=None)
    if best is not None and scores[best] >= 2:
        return best
    usual = max(wide, key=lambda index: widths.count(widths[index]), default=None)
    return usual if usual is None or usual in worded else next((i for i in worded if i < usual), None)


def distinct_headers(cells: Sequence[str]) -> list[str]:
    """Trim headers, number the blank ones, and tell repeated ones apart."""
    headers: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        header = unicodedata.normalize("NFC", cell).strip() or f"column {position}"
        if re.fullmatch(r"\*|\^.*\$", header):  # Polars would take it for a pattern
            header = f"({header})"
        while header in headers:
            header += f" ({position})"
        headers[header] = None
    return list(headers)
