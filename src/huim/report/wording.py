"""Amounts, dates and sentences, in the words of someone who runs a shop."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from markupsafe import Markup

from huim.data.catalogue import Catalogue
from huim.writers import money
from huim.writers.visible import visible

Amount = float | int | Decimal

MINUS = "\N{MINUS SIGN}"


@dataclass(frozen=True)
class Money:
    """How a page writes its amounts, which may also be units."""

    catalogue: Catalogue
    places: int

    @classmethod
    def of(cls, catalogue: Catalogue, largest: Amount) -> "Money":
        """Fractions of a cent only distract, unless even the `largest` amount is small."""
        places = money.places(catalogue)
        return cls(catalogue, places if abs(float(largest)) >= 1 else max(places, catalogue.scale))

    @property
    def word(self) -> str:
        """What the amounts are: profit, revenue, units, or value where the data does not say."""
        return self.catalogue.utility_kind.replace("utility", "value")

    def __call__(self, amount: Amount | None, places: int | None = None) -> str:
        if amount is None:
            return ""
        text = money.text(
            amount, self.catalogue, symbol=True, digits=self.places if places is None else places
        )
        return text.replace("-", MINUS).replace(" ", "\N{NO-BREAK SPACE}")

    def mean(self, amount: Amount | None) -> str:
        """Write an average, which has fractions even where the amounts have none."""
        return self(amount, max(self.places, 1 if self.word == "units" else 2))

    def estimate(self, amount: Amount | None) -> str:
        """Write an amount that is not exact, without the cents that would make it look so."""
        return self(amount, 0) if amount is not None and abs(float(amount)) >= 10 else self.mean(amount)

    def signed(self, amount: Amount) -> str:
        return "+" * (amount > 0) + self.estimate(amount)

    def spelled(self, amount: str, quality: str = "") -> str:
        """Add the word to a written amount: `£5.00 in extra profit`, or `5 extra units`."""
        word = "unit" if (amount, self.word) == ("1", "units") else self.word
        return " ".join(filter(None, [amount, "" if self.word == "units" else "in", quality, word]))

    @property
    def title(self) -> str:
        return self.word.capitalize()

    @property
    def description(self) -> str:
        if self.word == "units":
            return "Units sold, not money"
        if self.catalogue.currency:
            return f"{self.title}, in {self.catalogue.currency}"
        if self.word == "value":
            return "Value, as given in the data"
        return f"{self.title}, currency not stated"


def sentence(template: str, *values: object) -> Markup:
    """Fill a template that may have tags. The values stay text."""
    return Markup(template).format(*(visible(str(value)) for value in values))


def figure(number: float | None) -> str:
    """Write an estimate with the digits that it deserves: 0.04, 3.1 or 1,250."""
    if number is None or math.isnan(number):
        return ""
    if 0 < number < 0.01:
        return "under 0.01"
    if number > 1e6:
        return "over 1 million"
    return f"{number:,.{0 if number >= 9.95 or number == 0 else 1 if number >= 0.995 else 2}f}"


def times(ratio: float | None) -> str:
    return (text := figure(ratio)) and f"{text}\N{MULTIPLICATION SIGN}"


def whole(number: float | None) -> str:
    return "" if number is None else f"{number:,.0f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{MINUS * (share < 0)}{figure(abs(share) * 100)}%"


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"


def joined(words: Sequence[str]) -> str:
    """Write `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def period(first: datetime.date, last: datetime.date) -> str:
    """Write `1 March to 31 May 2025`."""
    end = f"{last.day} {last:%B} {last.year}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{first.day} {first:%B} {first.year} to {end}"
    return f"{first.day} to {end}" if first.month == last.month else f"{first.day} {first:%B} to {end}"


def period_name(by: str, name: str) -> str:
    """Write `2025-03` as `Mar 2025`, `2025-Q1` as `Q1 2025`, and so on. Any other name stays as it is."""
    if by == "hour" and name.isdecimal():
        return f"{name}:00"
    if by == "day" and re.fullmatch(r"\d{4}-\d\d-\d\d", name):
        return f"{int(name[8:])} {period_name('month', name[:7])}"
    if by == "month" and re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", name):
        return f"{datetime.date.fromisoformat(f'{name}-01'):%b %Y}"
    if by == "quarter":
        return re.sub(r"^(\d{4})-(Q\d)$", r"\2 \1", name)
    return re.sub(r"^(\d{4})-W0?(\d+)$", r"Week \2, \1", name) if by == "week" else name


def for_everyone(notes: Iterable[str], money: Money, is_empty: bool) -> list[str]:
    """Return the notes that name no keyword, in the page's words. The others are for the analyst.

    Where the answer `is_empty`, everyone wants to know why, so a note stays up to its first keyword.
    """
    pieces = (re.split(r"(?<=[.?]) (?=[A-Z`])", note) if is_empty else [note] for note in notes)
    texts = filter(None, (" ".join(takewhile(lambda one: "`" not in one, note)) for note in pieces))
    words = {"utility": money.word, "an itemset": "a combination", "itemset": "combination"}
    jargon = re.compile(rf"(?<!\w)'[^']*'|\b(?:{'|'.join(words)})")  # What is in quotes is the user's own.
    return [jargon.sub(lambda found: words.get(found[0], found[0]), text) for text in texts]
