"""Opening files and standard input, and turning their bytes into UTF-8."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from huim.errors import InputError

HEAD = 1 << 16
STANDARD_INPUT = "-"
GZIP = b"\x1f\x8b"


class Stream(NamedTuple):
    """An open input, unzipped. Its first bytes have been read, since a pipe cannot go back."""

    name: str
    head: bytes
    rest: IO[bytes]
    original: Path | bytes | None = None
    """The same content before unzipping, where it can be read again."""

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def read(self) -> bytes:
        return self.head + self.rest.read()

    def as_utf8(self, encoding: str | None) -> "Stream":
        """Return the same text without a byte order mark, recoded if it is in UTF-16 or a given encoding."""
        if not self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not encoding:
            return self._replace(head=self.head.removeprefix(codecs.BOM_UTF8))
        rest = io.BytesIO(to_utf8(self.read(), encoding))
        return Stream(self.name, rest.read(HEAD), rest)


@contextmanager
def opened(source: str | IO[bytes] | IO[str]) -> Iterator[Stream]:
    """Open a path, `-` or a file object. A failure to read it becomes an `InputError`."""
    with reading(source if isinstance(source, str) else "the file"), ExitStack() as stack:
        original: Path | bytes | None = None
        if not isinstance(source, str):
            content = source.read()
            name, file = "The file", io.BytesIO(content.encode() if isinstance(content, str) else content)
        elif source == STANDARD_INPUT:
            name, file = "standard input", cast("io.BytesIO", sys.stdin.buffer)
        else:
            path = path_of(source)
            name, file = path.name, cast("io.BytesIO", stack.enter_context(path.open("rb")))
            original = path.absolute() if path.is_file() and file.seekable() else None
        head = file.read(HEAD)
        if head.startswith(GZIP):
            original = head + file.read()
            file = cast("io.BytesIO", gzip.GzipFile(fileobj=io.BytesIO(original)))
            head = file.read(HEAD)
        yield Stream(name, head, file, original)


def path_of(source: str) -> Path:
    if not source or "\0" in source:
        raise InputError(f"{source!r} is not a file's name.")
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on a name like ~draft.csv)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error


def unzipped(content: Path | bytes) -> bytes:
    content = content.read_bytes() if isinstance(content, Path) else content
    return gzip.decompress(content) if content.startswith(GZIP) else content


def to_utf8(content: bytes, encoding: str | None = None) -> bytes:
    if content.isascii() and not encoding:
        return content
    import ftfy

    try:
        text = content.decode(encoding) if encoding else ftfy.guess_bytes(content)[0]
        return text.removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The text cannot be decoded: {error}. Check `encoding`.") from error
