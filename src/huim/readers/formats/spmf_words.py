"""Utility files whose items are words: `tea jam:5:2 3`."""

import polars as pl

from huim.data.assembly import assemble
from huim.data.catalogue import Catalogue
from huim.data.transactions import Transactions, plain_transactions
from huim.errors import InputError
from huim.readers.formats.spmf_kinds import first_lines, item_separator
from huim.readers.formats.streams import Stream
from huim.readers.formats.text import to_utf8
from huim.support.arrays import starts_of
from huim.values.labels import encode
from huim.values.units import plain_amounts, to_units

LINE = r"^(?<items>.*):\s*[-+0-9.eE]+\s*:(?<utilities>[^:]*)$"


def read_worded(stream: Stream) -> Transactions:
    separator = item_separator(first_lines(stream))
    content, decoding = to_utf8(stream.read())
    text = pl.Series(content.decode().replace("\r\n", "\n").replace("\r", "\n").split("\n")).str.strip_chars()
    # An item may begin with a comment's sign, as `#1` does.
    is_basket = (text != "") & ~text.str.contains(r"^[#%@](?:\s|[^:]*$)|^@ITEM=")
    numbers, text = is_basket.arg_true() + 1, text.filter(is_basket)
    token = rf"[^\s{separator}](?:[^{separator}]*[^\s{separator}])?"
    items, utilities = (part.str.extract_all(token) for part in text.str.extract_groups(LINE).struct.unnest())

    def malformed(at: int, expected: str) -> InputError:
        return InputError(
            f"{stream.name}, line {numbers[at]}: expected {expected}, but found {text[at]!r:.80}."
        )

    if len(bad := (items.list.len() != utilities.list.len()).fill_null(True).arg_true()):
        raise malformed(bad[0], "`items:total:utilities`, with one utility for each item")
    starts = starts_of(items.list.len().to_numpy())
    amounts = plain_amounts(utilities.explode(empty_as_null=False))
    if amounts.has_nulls():
        at = int(starts.searchsorted(amounts.is_null().arg_true()[0], "right")) - 1
        raise malformed(at, "a utility as a number such as 12, -3 or 4.5")
    labels, codes = encode(items.explode(empty_as_null=False))
    units, scale = to_units(amounts)
    return plain_transactions(
        assemble(starts, codes, units, len(labels), scale),
        Catalogue(labels, scale),
        source=stream.name,
        notes=tuple(one.note(stream.name) for one in (stream.decoding, decoding) if one),
    )
