"""Zip files."""

from __future__ import annotations

import io
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.streams import ZIP, Stream, stream_of
from huim.support.machine import has_memory
from huim.support.wording import listed

if TYPE_CHECKING:
    from zipfile import ZipInfo

TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".jsonl", ".ndjson", ".json", ".parquet"),
}
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}


def is_table_file(path: Path | PurePosixPath) -> bool:
    """Whether a file in a folder or a zip could be a table, by its path within."""
    return not is_hidden(path) and bool(TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes})


def is_hidden(path: Path | PurePosixPath) -> bool:
    """Whether a file is one that a program keeps for itself, such as `__MACOSX/a.csv` or `~$a.xlsx`."""
    return any(part[0] in "._~" for part in path.parts)


def unpacked(stream: Stream, options: ReadOptions) -> list[Stream]:
    """Return the files in a zip that could hold the data, or else the file itself. Text is in UTF-8."""
    files = _members(stream, options.get("table")) if stream.head.startswith(ZIP) else [stream]
    return [file.as_utf8(options.get("encoding")) for file in files]


def _members(stream: Stream, wanted: str | None) -> list[Stream]:
    import zipfile

    content = stream.read()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if WORKBOOK_PARTS & set(archive.namelist()):  # A workbook is a zip too.
                return [stream_of(stream.name, content)]
            files = _choose(archive.infolist(), wanted, stream.name)
            if not has_memory(size := sum(file.file_size for file in files)):
                raise InputError(f"{stream.name} unpacks to {size / 1e9:,.1f} GB, more than the free memory.")
            return [stream_of(file.filename, archive.read(file)) for file in files]
    except (zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: a password, or a rare compression
        reason = "it needs a password" if "password" in str(error) else error
        raise InputError(f"{stream.name} cannot be read as a workbook or a zip: {reason}.") from error


def _choose(entries: list[ZipInfo], wanted: str | None, name: str) -> list[ZipInfo]:
    paths = {file: PurePosixPath(file.filename) for file in entries if not file.is_dir()}
    files = sorted((file for file in paths if not is_hidden(paths[file])), key=paths.__getitem__)
    chosen = files if len(files) == 1 else [file for file in files if is_table_file(paths[file])]
    if wanted and len(files) > 1:
        chosen = [file for file in files if _is_called(paths[file], wanted.casefold())]
    if not chosen:
        what = f"no `table` {wanted!r}" if wanted else "no tables"
        raise InputError(f"{name} has {what}. It holds {listed(f.filename for f in files) or 'nothing'}.")
    return chosen


def _is_called(path: PurePosixPath, wanted: str) -> bool:
    names = (name.casefold() for name in (str(path), path.name, path.stem))
    return any(name == wanted or fnmatch(name, wanted) for name in names)
