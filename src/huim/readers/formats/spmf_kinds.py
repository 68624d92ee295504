"""Telling SPMF's utility format from tables, and from SPMF's other formats, by a file's first lines."""

import re
from itertools import islice

from huim.errors import InputError
from huim.readers.formats.patterns import looks_like_lines
from huim.readers.formats.streams import Stream

NEVER_SPMF = (".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".ndjson")
DATA_LINE = re.compile(rb"(?:^|(?<=[\r\n]))[ \t]*([^#%@\s][^\r\n]*)")

_WORDED = rb"(.*\S)\s*:\s*[-+0-9.eE]+\s*:\s*([-+0-9.eE \t,;]+)"
_SEQUENCE = rb"(?:(?:<[0-9]+>|[0-9]+(?: ?[\[(][-0-9.]+[\])])?|-1)\s+)+-1\s+-2(?:\s.*)?"
_QUANTITIES = rb"(?:[0-9]+,[0-9]+\s*?)(?: +[0-9]+,[0-9]+)*\s*(?::.*)?"


def first_lines(stream: Stream) -> list[bytes]:
    return [match[1].rstrip() for match in islice(DATA_LINE.finditer(stream.whole_lines), 20)]


def is_spmf(stream: Stream) -> bool:
    """Tell SPMF text from a table. A bad line among the first does not change the answer."""
    if b"\0" in stream.head or stream.is_binary or stream.suffix in NEVER_SPMF:
        return False
    lines = first_lines(stream)
    if _relative(lines) or has_words(lines):
        return True
    if stream.suffix in (".csv", ".tsv"):
        return bool(lines) and bool(re.fullmatch(rb"[0-9 ]+:[-0-9.]+:[-0-9. :]+", lines[0]))
    if (
        lines
        and b":" not in lines[0]
        and (_is_table(lines) or any(re.match(rb"[0-9 ]+[,;|]", x) for x in lines))
    ):
        return False
    like_baskets = [bool(re.match(rb"[0-9 \t]*(:|$)|[^,;\t{\"]*:[^,;]*:[^,;]*$", line)) for line in lines]
    return 2 * sum(like_baskets) > len(lines) or all(like_baskets[:1])


def _is_table(lines: list[bytes]) -> bool:
    """Whether lines of bare numbers are a matrix of 0 and 1, or lines of sales with tabs between columns."""
    rows = [line.decode(errors="replace").split() for line in lines]
    if any(len(row) != len(rows[0]) for row in rows):
        return False
    is_matrix = len(rows[0]) > 2 and all(set(row) <= {"0", "1"} for row in rows)
    return is_matrix or (b"\t" in lines[0] and looks_like_lines(rows))


def item_separator(lines: list[bytes]) -> str:
    """Return what separates the utilities, and so the items. With tabs or commas, an item may have spaces."""
    utilities = b"".join(line.rpartition(b":")[2].strip() for line in lines)
    return next((mark for mark in "\t;, " if mark.encode() in utilities), "\t")


def has_words(lines: list[bytes]) -> bool:
    """Whether lines are `items:total:utilities` with words for items, as PAMI writes them."""
    if not any(re.match(rb"[0-9 \t]*[^0-9 \t:][^:]*:", line) for line in lines[:3]):
        return False
    separator = item_separator(lines).encode()

    def count(text: bytes) -> int:
        return sum(bool(part.strip()) for part in text.split(separator))

    found = [one for line in lines if (one := re.fullmatch(_WORDED, line)) and count(one[1]) == count(one[2])]
    worded = [one for one in found if re.search(rb"[A-Za-z\x80-\xff]", one[1])]
    # A table's rows may end in a time, as in `7,tea,10:30:00`.
    is_times = all(count(one[2]) == 1 for one in found) and any(
        re.search(rb"[,;|\t]", one[1]) for one in found
    )
    return 2 * len(found) > len(lines) and 2 * len(worded) > len(found) and not is_times


def _relative(lines: list[bytes]) -> str | None:
    if lines and b" -2" in lines[0] and re.fullmatch(_SEQUENCE, lines[0]):
        return (
            "an SPMF sequence file: -1 ends each itemset, and -2 each sequence. huim mines baskets, in which "
            "order plays no part. Write each itemset, or each whole sequence, as a line of its own"
        )
    if all(re.fullmatch(_QUANTITIES, line) for line in lines) and any(
        re.search(rb"[0-9] [0-9]|:", x) for x in lines
    ):
        return (
            "a quantitative SPMF file, of `item,quantity` pairs. huim does not mine ranges of quantities. To "
            "mine the items, write each line as `items:total:quantities`, and give `prices`"
        )
    return None


def refuse_relatives(lines: list[bytes], name: str) -> None:
    """Say what a file is, if it is for another of SPMF's problems."""
    if kind := _relative(lines):
        raise InputError(f"{name} is {kind}.")
