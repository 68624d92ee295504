"""Where results go: a path's format, whether it can be written, and writing it all or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from glob import iglob
from pathlib import Path
from typing import Any, Protocol

from huim.errors import OutputError
from huim.support.files import replacing

FRAME_FORMATS = ("table", "csv", "jsonl", "parquet", "xlsx")
ITEMSET_FORMATS = ("table", "csv", "jsonl", "spmf", "parquet", "xlsx", "html")
TEXT_FORMATS = ("csv", "jsonl", "spmf")
BINARY = ("parquet", "xlsx")
EXTENSIONS = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".spmf": "spmf",
    ".txt": "spmf",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".html": "html",
    ".htm": "html",
}


class Sink(Protocol):
    """Takes bytes. Text is UTF-8, and no character is split between two calls."""

    def write(self, data: Any, /) -> Any: ...


def format_of(path: Path, format: str | None, formats: tuple[str, ...]) -> str:
    """Return the one of `formats` that was asked for, or else that the path's extension names."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    named = EXTENSIONS.get(extension)
    if format is None:
        if named in formats:
            return named
        if extension == ".txt" or _is_device(path):
            return formats[0]
        known = ", ".join(suffix for suffix, kind in EXTENSIONS.items() if kind in formats)
        raise OutputError(
            f"Cannot tell what to write to {path}. End its name in one of {known}, or give `format`."
        )
    if format not in formats:
        raise OutputError(f"`format` is one of {', '.join(formats)}, not {format!r}.")
    if named not in (None, format) and extension != ".txt":
        raise OutputError(f"`format` is {format}, but the name {path} says {named}. Change one of them.")
    return format


def check_target(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is among the inputs: files, folders or patterns."""
    with reporting_failure(path):
        if path.is_dir():
            raise OutputError(f"Cannot write {path}: it is a folder.")
        if _is_device(path):
            return
        if any(_is_read(path, source) for source in inputs):
            raise OutputError(f"Cannot write {path}: it is an input. Choose another name.")
        if path.exists() and not os.access(path, os.W_OK):
            raise OutputError(f"Cannot write {path}: it is read-only.")
        if not (folder := path.resolve().parent).is_dir():
            raise OutputError(f"Cannot write {path}: there is no folder {folder}.")
        probe = folder / f".{os.urandom(6).hex()}"
        probe.touch(exist_ok=False)
        probe.unlink()


@contextmanager
def opened(path: Path) -> Iterator[Sink]:
    """Yield a file that replaces `path` if the block ends well. A name that ends in `.gz` is compressed."""
    with reporting_failure(path), ExitStack() as stack:
        draft = path if _is_device(path) else stack.enter_context(replacing(path))
        file = stack.enter_context(draft.open("wb"))
        if path.suffix.lower() == ".gz":
            import gzip

            yield stack.enter_context(gzip.GzipFile(path.stem, "wb", compresslevel=3, fileobj=file))
        else:
            yield file


@contextmanager
def reporting_failure(target: object) -> Iterator[None]:
    """Turn the system's errors, such as a full disk, into ours. A reader that left is not one."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"Cannot write {target}: {error.strerror or error}.") from error


def _is_device(path: Path) -> bool:
    """Say whether this is something like `/dev/null` or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _is_read(path: Path, source: str | Path) -> bool:
    if not path.exists():
        return False
    with suppress(OSError, ValueError):
        if source == "-":
            return os.path.samestat(path.stat(), os.fstat(0))
        given = Path(source).expanduser()
        if given.is_dir():
            return path.suffix == ".parquet" and given.resolve() in path.resolve().parents
        matches = [given] if given.exists() else iglob(str(given), recursive=True)  # noqa: PTH207
        return any(map(path.samefile, matches))
    return False
