"""Reads the tables that the published datasets come in."""

import csv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

_CELL_VALUE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}v"


def read_columns(path: Path) -> dict[str, tuple[str, ...]]:
    """The columns of a CSV file, by heading."""
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def numbers(column: tuple[str, ...]) -> NDArray[np.float64]:
    """A column as numbers, with NaN for blanks."""
    return np.array([cell.strip() or "nan" for cell in column], np.float64)


def read_sheet_numbers(path: Path) -> NDArray[np.float64]:
    """The cells of an Excel workbook whose first sheet is one column of numbers."""
    with zipfile.ZipFile(path) as workbook:
        sheet = ElementTree.fromstring(workbook.read("xl/worksheets/sheet1.xml"))
    return np.array([cell.text for cell in sheet.iter(_CELL_VALUE)], np.float64)
