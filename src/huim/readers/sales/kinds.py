"""What each row is: a sale, a return, a discount, something cancelled, or no sale at all."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import polars as pl

from huim.options import ReadOptions
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import CENT, Evidence, mostly
from huim.readers.columns.formula import Formula
from huim.readers.columns.meaning import fits, kind_of, meaning_of, words_of
from huim.readers.columns.orders import codes_of
from huim.readers.columns.vocabulary import AMBIGUOUS, LABELS, STATUSES, TYPES, WORDS, YES
from huim.support.arrays import Codes, Flags
from huim.values.distinct import distinct_values, is_text, trimmed

Kinds = npt.NDArray[np.int8]
MOST_STATUSES = 30
LONGEST_LABEL = 40


class Kind(IntEnum):
    """Where a row's columns disagree, the later kind wins."""

    SALE = 0
    REFUNDED = 1
    """A sale that was undone later."""
    OFFER = 2
    """A discount if its price is negative, and otherwise a sale, as a voucher is."""
    RETURN = 3
    DISCOUNT = 4
    CANCELLED = 5
    NON_SALE = 6


NAMED = {kind.name.lower(): kind for kind in Kind} | {"": Kind.SALE, "draft": Kind.CANCELLED}
NAMED |= dict.fromkeys(("sum", "total", "charge", "postage"), Kind.NON_SALE)


class Status(NamedTuple):
    """A column that says what its row is."""

    column: str
    flag: Kind = Kind.SALE
    """What a yes means."""
    is_type: bool = False
    of_lines: bool = False
    """Its `Delivery` or `Payment` is what the row is, and not how the order was made."""

    def kind(self, value: str) -> Kind:
        if self.flag and re.fullmatch(YES, value.casefold()):
            return self.flag
        name = kind_of(value, STATUSES)
        if self.is_type and name in ("refunded", "draft"):
            return Kind.RETURN if name == "refunded" else Kind.SALE
        return NAMED[name or (kind_of(value, TYPES) if self.of_lines else "")]


@dataclass(frozen=True)
class Sorter:
    """Gives each row its kind, by its item's label and its statuses."""

    item: str
    name: str | None
    statuses: tuple[Status, ...]
    has_money: bool
    """Without it, `Visa` or `Shipping` is as likely to be an item."""
    ignored: frozenset[Kind] = frozenset()
    proven: Mapping[tuple[str, str], Kind] = field(default_factory=dict)
    """Columns' values whose kind the amounts have shown, whatever the words say."""
    reversals: frozenset[Kind] = frozenset([Kind.REFUNDED])
    """Kinds whose negative rows undo a sale on another row, and so count."""

    def kinds(self, rows: pl.DataFrame, items: pl.Series) -> Kinds:
        kinds = self._by_labels(rows, items)
        for status in self.statuses:
            values, codes = distinct_values(rows[status.column])
            texts = trimmed(values).fill_null("").to_list()
            found = [self.proven.get((status.column, text), status.kind(text)) for text in texts]
            if any(found := [Kind.SALE if kind in self.ignored else kind for kind in found]):
                kinds = np.maximum(kinds, np.array(found, np.int8)[codes])
        return kinds

    def _by_labels(self, rows: pl.DataFrame, items: pl.Series) -> Kinds:
        has_names = self.name and self.has_money and is_text(rows[self.name])
        if not is_text(items) and not has_names:
            return np.zeros(len(rows), np.int8)
        codes = codes_of(items)
        firsts = np.zeros(codes.max(initial=-1) + 2, np.uint32)  # The last is for blanks.
        firsts[codes[::-1]] = np.arange(len(codes) - 1, -1, -1, dtype=np.uint32)
        found = np.zeros(len(firsts), np.int8)
        if len(rows):
            labels = items.gather(firsts[:-1]).cast(pl.String)
            for code, kind in _label_kinds(labels).items():
                found[code] = NAMED[kind] if self.has_money or kind in ("sum", "total") else Kind.SALE
            # An item with a code of its own is goods, unless its name leaves no doubt.
            for code, kind in (
                _label_kinds(rows[str(self.name)].gather(firsts[:-1])).items() if has_names else ()
            ):
                if kind in ("sum", "charge") or (kind == "discount" and found[code]):
                    found[code] = NAMED[kind]
            for (column, label), proven in self.proven.items():
                if column == self.item:
                    found[(labels == label).arg_true().to_numpy()] = proven
        found[np.isin(found, list(self.ignored))] = Kind.SALE
        return found[codes] if found.any() else np.zeros(len(rows), np.int8)


@functools.cache
def _telling_words() -> list[str]:
    """Return words of which every label that is no sale has one."""
    concepts = (
        "total",
        "subtotal",
        "tax",
        "shipping",
        "postage",
        "tip",
        "fee",
        "payment",
        "discount",
        "voucher",
    )
    phrases = " ".join(WORDS[concept] for concept in concepts).split()
    words = {max(phrase.split("_"), key=len) for phrase in phrases}
    return sorted(words.union(*map(words_of, words)))


def _label_kinds(labels: pl.Series) -> dict[int, str]:
    """Return the kinds in `LABELS` that some labels have, by position."""
    labels = labels.cast(pl.String)
    places = (labels.str.to_lowercase().str.contains_any(_telling_words())).arg_true()
    kinds = zip(places.to_list(), map(_label_kind, labels.gather(places).to_list()), strict=True)
    return {place: kind for place, kind in kinds if kind}


@functools.lru_cache(4096)
def _label_kind(label: str) -> str:
    if len(label) > LONGEST_LABEL or not (kind := kind_of(label, LABELS)):
        return ""
    words = words_of(label)
    if kind_of(" ".join(word for word in words if word not in AMBIGUOUS), LABELS):
        return kind
    return "offer" if kind == "discount" and len(words) <= 2 else ""


def choose_sorter(
    chooser: Chooser, evidence: Evidence, items: pl.Series, item: str, name: str | None, options: ReadOptions
) -> tuple[Sorter, Kinds]:
    """Return the sorter, and the kinds of the sample's rows."""
    headers = chooser.named.get("status", chooser.own("status"))
    statuses = tuple(filter(None, (_status(chooser, evidence, header) for header in headers)))
    named = [
        *chooser.named.get("utility", ()),
        *chooser.named.get("revenue", ()),
        *chooser.named.get("price", ()),
    ]
    values = chooser.own("revenue")[:3] + chooser.own("price")[:1] + chooser.own("profit")[:1]
    values = [header for header in dict.fromkeys(named + values) if evidence.is_numeric(header)]
    ignored = {Kind.CANCELLED, Kind.REFUNDED} if options.get("cancelled") == "keep" else set()
    ignored |= {Kind.NON_SALE} if options.get("non_sales") == "keep" else set()
    sorter = Sorter(item, name, statuses, bool(values), frozenset(ignored))
    kinds = sorter.kinds(evidence.rows, items)
    codes = codes_of(items)
    names = items.dtype.categories.to_list() if isinstance(items.dtype, pl.Enum) else []
    labels = {item: (names, codes)} if names else {}
    labels |= {s.column: (evidence.texts(s.column), evidence.codes(s.column)) for s in statuses if s.is_type}
    proven = _proven(evidence, labels, values, kinds)
    if not proven:
        return sorter, kinds
    sorter = replace(sorter, proven=proven)
    return sorter, sorter.kinds(evidence.rows, items)


def _status(chooser: Chooser, evidence: Evidence, header: str) -> Status | None:
    says, values = chooser.says, evidence.texts(header)
    is_named = "status" in chooser.named
    if says(header, "cancelled refunded return") or (is_named and not says(header, "status type")):
        if not set(np.unique(evidence.sizes(header))) <= {0, 1} and not says(header, "date"):
            return None
        flag = Kind.REFUNDED if says(header, "refunded") else Kind.CANCELLED
        if says(header, "return"):
            flag = Kind.REFUNDED if says(header, "date status") else Kind.RETURN
        return Status(header, flag)
    if len(values) > MOST_STATUSES and not is_named:
        return None
    codes = evidence.codes(header)
    varies = evidence.varies(np.where(codes >= 0, codes, np.nan)).mean() > 0.02 if len(codes) else False
    meanings = set(map(meaning_of, values))
    lists_payments = frozenset(["payment"]) in meanings and any(
        fits(m, "sales|order / item") for m in meanings
    )
    is_type = says(header, "type")
    return Status(header, is_type=is_type, of_lines=is_type and bool(varies or lists_payments))


def _proven(
    evidence: Evidence, labels: Mapping[str, tuple[list[str], Codes]], values: list[str], kinds: Kinds
) -> dict[tuple[str, str], Kind]:
    """Find the labels whose rows repeat the rest of their order, and a `Total` or `Promo` that is goods."""
    proven: dict[tuple[str, str], Kind] = {}
    counted, orders = kinds < Kind.CANCELLED, evidence.orders
    others = evidence.per_order(counted)[orders] - counted
    equal, above = np.zeros(len(kinds), bool), np.zeros(len(kinds), bool)
    for header in values:
        own = np.nan_to_num(evidence.numbers(header))
        rest = np.abs(evidence.per_order(own * counted)[orders] - own * counted)
        equal |= (np.abs(np.abs(own) - rest) <= CENT) & (rest > 0)
        above |= (np.abs(own) >= rest / 2) & (rest > 0)
    is_positive = evidence.numbers(values[0]) > 0 if values else counted
    is_positive = is_positive | (evidence.per_order(is_positive) == 0)[orders]  # or part of a credit note
    for column, (texts, codes) in labels.items():
        size, n_equal, telling, n_above, n_positive, n_odd = (
            np.bincount(codes + 1, flags, len(texts) + 1)[1:]
            for flags in (None, equal, equal & (others >= 2), above, is_positive, kinds >= Kind.OFFER)
        )
        for code in np.flatnonzero((n_odd == size) & (size > 0)):
            words, kind = words_of(texts[code]), _label_kind(texts[code])
            is_rare = 2 * size[code] <= evidence.n_orders and n_above[code] < 0.7 * size[code]
            if (kind == "offer" and n_positive[code] >= 0.6 * size[code]) or (
                kind == "total" and is_rare and len(words) == 1
            ):
                proven[column, texts[code]] = Kind.SALE
        for code in np.flatnonzero(
            (telling >= 2) & (n_equal >= 0.9 * size) & (size >= 0.2 * evidence.n_orders)
        ):
            proven[column, texts[code]] = Kind.NON_SALE
    return proven


def with_reversals(
    sorter: Sorter, evidence: Evidence, items: Codes, kinds: Kinds, formula: Formula
) -> Sorter:
    """Learn whether an undone sale has a second row that undoes it, so as not to take it off twice."""
    flagged = {kind: kinds == kind for kind in (Kind.REFUNDED, Kind.CANCELLED)}
    columns = list(filter(None, [formula.sign, formula.quantity]))
    if not columns or not any(map(np.any, flagged.values())):
        return sorter
    is_negative = np.zeros(len(kinds), bool)
    for numbers in map(evidence.numbers, columns):
        is_negative |= numbers * (-1 if (numbers < 0).mean() > 0.7 else 1) < 0
    keys = items + 1j * np.round(evidence.sizes(columns[0]), 2)

    def are_mirrored(rows: Flags, others: Flags, key: np.ndarray) -> bool:
        return mostly(np.isin(key[rows], key[others]))

    returns = (kinds == Kind.RETURN) | (is_negative & (kinds != Kind.CANCELLED))
    refunded, cancelled = flagged[Kind.REFUNDED] & ~is_negative, flagged[Kind.CANCELLED]
    if are_mirrored(refunded, returns, items + 1j * evidence.orders):
        sorter = replace(sorter, ignored=sorter.ignored | {Kind.REFUNDED})
    if is_negative[cancelled].all() and are_mirrored(cancelled, (kinds == Kind.SALE) & ~is_negative, keys):
        sorter = replace(sorter, reversals=sorter.reversals | {Kind.CANCELLED})
    return sorter
