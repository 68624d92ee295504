"""What the page calls each item, in full and where there is little room."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

from huim.data.catalogue import Catalogue
from huim.writers.visible import ESCAPES

LONGEST_NAME = 44
SHORTEST_END = 14
MOST_NAMED = 5
"""A plot or a sentence names this many items of an itemset."""

T = TypeVar("T")


class Name(NamedTuple):
    caption: str
    short: str
    """Unlike the short name of any other item on the page."""
    label: str


def names_of(catalogue: Catalogue, codes: Iterable[int]) -> dict[int, Name]:
    distinct = sorted(set(codes))
    captions, labels = (
        column.gather(distinct).cast(str).str.replace_many(ESCAPES).to_list()
        for column in (catalogue.captions, catalogue.labels)
    )
    short = shortened(captions, LONGEST_NAME)
    return {
        code: Name(one, short[one], label)
        for code, one, label in zip(distinct, captions, labels, strict=True)
    }


def named_and_rest(items: Sequence[T]) -> tuple[Sequence[T], str | None]:
    """Return the items that there is room to name, and what to call the others, if any."""
    if len(items) <= MOST_NAMED:
        return items, None
    return items[: MOST_NAMED - 1], f"{len(items) - MOST_NAMED + 1:,} other items"


def short_names(codes: Sequence[int], names: dict[int, Name]) -> list[str]:
    named, rest = named_and_rest(codes)
    return [*(names[code].short for code in named), *filter(None, [rest])]


def listing(codes: Sequence[int], names: dict[int, Name]) -> str:
    """Name an itemset in one short line: `Brie + Crackers`."""
    return " + ".join(short_names(codes, names))


def shortened(texts: Iterable[str], characters: int) -> dict[str, str]:
    """Cut texts to about this length. Those that begin alike keep the place where they differ."""
    alike: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        alike.setdefault(text[: characters - 1].rstrip(), []).append(text)
    short: dict[str, str] = {}
    for group in alike.values():
        if len(group) == 1 or max(map(len, group)) <= characters:
            short |= {text: _cut(text, characters) for text in group}
            continue
        shared = _shared_start(group)
        start = shared.rfind(" ", -SHORTEST_END // 2) + 1 or max(1, len(shared) - 3)
        ends = shortened((text[start:] for text in group), max(characters // 2, SHORTEST_END))
        head = _cut(shared[:start], max(characters - max(map(len, ends.values())), SHORTEST_END))
        short |= {text: head + ends[text[start:]] for text in group}
    owners: dict[str, list[str]] = {}
    for text, cut in short.items():
        owners.setdefault(cut, []).append(text)
    return {text: cut if len(owners[cut]) == 1 else text for text, cut in short.items()}


def _shared_start(texts: list[str]) -> str:
    places = takewhile(lambda characters: len(set(characters)) == 1, zip(*texts, strict=False))
    return "".join(characters[0] for characters in places)


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1].rstrip() + "…"
