"""Finding the formulas in a workbook that were never calculated.

A program that writes a workbook stores a formula's text, and as its value nothing or a 0. Only a spreadsheet
that opens and saves the file works the values out.
"""

import io
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

_FORMULA = re.compile(rb"<f(?:/>|[ >][^<]*(?:</f>)?)\s*(?:<v\s*/>|<v>([^<]*)</v>)?")
_SUM_OF_COLUMN = re.compile(rb">=?(?:SUM|SUBTOTAL)\((?:[0-9]+,)?\$?([A-Z]+)\$?[0-9]+:\$?\1\$?[0-9]+\)")


def uncalculated(workbook: bytes, sheet: str) -> dict[int, str]:
    """Return the first such cell, as in `E2`, of each column that has one. Columns count from 0."""
    if not zipfile.is_zipfile(io.BytesIO(workbook)):
        return {}
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        parts = set(archive.namelist())
        if "xl/workbook.xml" not in parts or "xl/calcChain.xml" in parts:
            return {}
        book = archive.read("xl/workbook.xml")
        asks_to_calculate = re.search(rb'fullCalcOnLoad="(1|true)"', book)
        if b"<fileVersion" in book and not asks_to_calculate:  # A spreadsheet saved it.
            return {}
        cells = archive.read(_part_of(sheet, book, archive.read("xl/_rels/workbook.xml.rels")))
    formulas = list(_FORMULA.finditer(cells))
    is_pending = asks_to_calculate and all(formula[1] in (None, b"", b"0") for formula in formulas)
    found: dict[int, str] = {}
    for formula in formulas:
        if (formula[1] and not is_pending) or _SUM_OF_COLUMN.search(
            formula[0]
        ):  # A total is left out anyway.
            continue
        cell = cells[cells.rfind(b"<c ", 0, formula.start()) : formula.start()]
        is_empty_text = b't="str"' in cell and formula[1] != b"0"
        if not is_empty_text and (place := re.search(r' r="(([A-Z]+)[0-9]+)"', cell.decode())):
            column = sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(place[2])))
            found.setdefault(column - 1, place[1])
    return found


def _part_of(sheet: str, book: bytes, relations: bytes) -> str:
    """Return the file in the archive that holds a sheet's cells."""
    entry = next(
        one for one in ElementTree.fromstring(book).iterfind(".//{*}sheet") if one.get("name") == sheet
    )
    relation = next(value for key, value in entry.attrib.items() if key.endswith("}id"))
    target = next(
        one.get("Target", "") for one in ElementTree.fromstring(relations) if one.get("Id") == relation
    )
    return str(PurePosixPath("/xl", target)).lstrip("/")
