"""The keywords that say where in a source the table is, and how its text is laid out."""

from typing import Annotated, TypedDict

from huim.options.flag import Flag


class SourceOptions(TypedDict, total=False):
    """How to open the source."""

    sheet: Annotated[str | int | None, Flag("The workbook's sheet: its name, or its number from 1.", "SHEET")]
    separator: Annotated[str | None, Flag("The character between columns. Rarely needed.", "CHARACTER")]
    encoding: Annotated[str | None, Flag("The text encoding, such as cp1250. Rarely needed.", "NAME")]
