"""The saved reading: a TOML file of reading keywords, which `huim inspect --save` writes."""

import os
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from huim.data.transactions import Transactions
from huim.errors import InputError, OutputError
from huim.options import FILE_KEYWORDS, ReadOptions
from huim.options.signatures import one_of

VERSION = 1
"""Raise it when a keyword changes its meaning, and have `_load` convert the older files."""

KEYWORDS = [keyword for keyword in ReadOptions.__annotations__ if keyword != "config"]
NOT_SAVED = ("since", "until")
"""They would silently leave out next week's sales."""


def with_config(options: ReadOptions) -> ReadOptions:
    """Put the keywords of `config` in its place. Those given beside it win."""
    given = {name: value for name, value in options.items() if name != "config" and value is not None}
    path = options.get("config")
    return cast(ReadOptions, given if path is None else _load(path) | given)


def config_text(data: Transactions, options: ReadOptions, folder: Path) -> str:
    """Return a config, to lie in this folder, that reads as these options have read the data."""
    import tomli_w

    keywords = {**with_config(options), **(data.reading.keywords if data.reading else {})}

    def from_folder(file: str) -> str:
        with suppress(ValueError):  # On Windows there is no way from one drive to another.
            return Path(os.path.relpath(Path(file).expanduser(), folder)).as_posix()
        return str(Path(file).expanduser().absolute())

    lines = [
        "# How huim reads this kind of file. Use it with --config.\n",
        tomli_w.dumps({"version": VERSION}),
    ]
    for name, value in _with_paths(keywords, from_folder).items():
        if name in KEYWORDS and name not in NOT_SAVED:
            if not _is_plain(value):
                raise OutputError(f"`{name}` cannot be saved unless it is given as text or as a file's path.")
            lines.append(tomli_w.dumps({name: value}))
    return "".join(lines)


def _load(source: Any) -> dict[str, Any]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"`config` must be the path of a TOML file, not {source!r:.60}.")
    path = Path(source).expanduser()
    try:
        saved = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error
    saved = {name.lower().replace("-", "_"): value for name, value in saved.items()}
    if str(version := saved.pop("version", VERSION)) != str(VERSION):
        raise InputError(
            f"{path} has version {version!r}, and this huim reads version {VERSION}. Upgrade huim."
        )
    for name in saved:
        one_of(name, KEYWORDS, f"{path} is for reading, which has no option")
    return _with_paths(saved, lambda file: str(path.parent / Path(file).expanduser()))


def _with_paths(keywords: Mapping[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    """Convert the paths of other files. In a config they lead from its own folder."""

    def converted(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(converted, value))
        return convert(os.fspath(value)) if isinstance(value, str | os.PathLike) else value

    return {name: converted(value) if name in FILE_KEYWORDS else value for name, value in keywords.items()}


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list | tuple) else isinstance(value, str | int)
