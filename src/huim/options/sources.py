"""The keywords that say where in a source the table is, and how it is laid out."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from huim.options.flag import Flag

SHAPES = ("lines", "baskets", "matrix")


class SourceOptions(TypedDict, total=False):
    """How to open the source."""

    shape: Annotated[
        Literal["lines", "baskets", "matrix"] | None,
        Flag(
            "lines has a row for each item sold, baskets a row or a cell of items for each basket, "
            "and matrix a column for each item. Rarely needed.",
            choices=SHAPES,
        ),
    ]
    sheet: Annotated[
        str | int | Sequence[str | int] | None,
        Flag("A workbook's sheet, by name or number from 1. Several make one table.", "SHEET", repeated=True),
    ]
    table: Annotated[
        str | None, Flag("The table of a SQLite file, the file in a zip, or the key in JSON.", "NAME")
    ]
    sql: Annotated[str | None, Flag("The query that gives the sales from a SQLite file.", "SQL")]
    separator: Annotated[str | None, Flag("The character between columns. Rarely needed.", "CHARACTER")]
    encoding: Annotated[
        str | None, Flag("The encoding of text that is not UTF-8, such as cp1250. Rarely needed.", "NAME")
    ]
