"""Turning bytes into UTF-8."""

import re
from itertools import islice
from typing import NamedTuple

from huim.errors import InputError

# What Excel and tills save text in around the world. Among fewer candidates a short text is guessed better.
USUAL = ["cp1252", "utf-8", "utf-16", "utf-32"]
LIKELY = [
    *USUAL,
    *(f"cp{page}" for page in (1250, 1251, 1253, 1254, 1255, 1256, 932, 949, 950)),
    "gb18030",
    "euc-jp",
]
MOST_LINES = 2_000
REACH = 200


class Decoding(NamedTuple):
    """How text that is not UTF-8 was read, when no `encoding` was given."""

    encoding: str
    example: str

    def note(self, name: str) -> str:
        shown = f", which gives {self.example!r:.60}" if self.example else ""
        return (
            f"{name} is not UTF-8, and was read as {self.encoding}{shown}. If that is wrong, give `encoding`."
        )


def to_utf8(content: bytes, encoding: str | None = None) -> tuple[bytes, Decoding | None]:
    """Return the text in UTF-8, and how that was guessed, if it was.

    Other text is hardly ever valid UTF-8 by chance. So where it is, `encoding` was meant for another file.
    """
    if not encoding if content.isascii() else is_utf8(content):
        return content, None
    chosen = encoding or _guess(content)
    try:
        text = content.decode(chosen).removeprefix("\ufeff")
        recoded = text.encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The text cannot be decoded as {chosen}: {error}. Give its `encoding`.") from error
    return recoded, None if encoding else Decoding(chosen, _example(recoded))


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess(content: bytes) -> str:
    import chardet

    sample = content[:64] if content[:2] in (b"\xff\xfe", b"\xfe\xff") else _telling_lines(content)
    # A `£` or an `é` alone tells nothing, and then Western text is by far the most likely.
    likely = LIKELY if len(set(sample) - set(range(128))) > 3 else USUAL
    return chardet.detect(sample, include_encodings=likely, prefer_superset=True)["encoding"] or "utf-8"


def _telling_lines(content: bytes) -> bytes:
    """Return the first line, and a line for each word that is not ASCII. A table's repeats would mislead."""
    lines, words = [content[:REACH].splitlines()[0]], set[bytes]()
    for found in islice(re.finditer(rb"[\x80-\xff][^\r\n]*", content), MOST_LINES):
        line = content[max(found.start() - REACH, 0) : found.end()].splitlines()[-1]
        if new := set(re.findall(rb"[\x80-\xff]+[A-Za-z]*", line)) - words:
            words |= new
            lines.append(line)
    return b"\n".join(dict.fromkeys(lines)) + b"\n"


def _example(text: bytes) -> str:
    """Return a value that shows whether the encoding is right: one with a letter that is not ASCII."""
    top, *lines = _telling_lines(text).decode(errors="ignore").splitlines()
    values = [value.strip() for line in (*lines, top) for value in re.split('[,;|\t"=]', line)]
    odd = (value for value in values if not value.isascii())
    return min(odd, key=lambda value: not re.search(r"[^\W\0-\x7f]", value), default="")
