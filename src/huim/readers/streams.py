"""Opening files and standard input, and turning their bytes into UTF-8."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from huim.errors import InputError

HEAD = 1 << 16
STANDARD_INPUT = "-"


class Stream(NamedTuple):
    """An open input, unzipped. Its first bytes have been read, since a pipe cannot go back."""

    name: str
    head: bytes
    rest: IO[bytes]

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def read(self) -> bytes:
        return self.head + self.rest.read()

    def as_utf8(self, encoding: str | None) -> "Stream":
        """Return the same text without a byte order mark, recoded if ASCII is not a part of its encoding."""
        if not self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not encoding:
            return self._replace(head=self.head.removeprefix(codecs.BOM_UTF8))
        rest = io.BytesIO(to_utf8(self.read(), encoding))
        return Stream(self.name, rest.read(HEAD), rest)


@contextmanager
def opened(path: str) -> Iterator[Stream]:
    """Open a file, or standard input for `-`. A failure to read it becomes an `InputError`."""
    name = "standard input" if path == STANDARD_INPUT else Path(path).name
    try:
        with ExitStack() as stack:
            if path == STANDARD_INPUT:
                file = sys.stdin.buffer
            else:
                file = stack.enter_context(Path(path).expanduser().open("rb"))
            head = file.read(HEAD)
            if head.startswith(b"\x1f\x8b"):
                file = cast("io.BufferedReader", gzip.GzipFile(fileobj=io.BytesIO(head + file.read())))
                head = file.read(HEAD)
            yield Stream(name, head, file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def to_utf8(content: bytes, encoding: str | None = None) -> bytes:
    if content.isascii() and not encoding:
        return content
    import ftfy

    try:
        text = content.decode(encoding) if encoding else ftfy.guess_bytes(content)[0]
        return text.removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The text cannot be decoded: {error}. Check `encoding`.") from error
