"""The published tables, as ``configs/published.yaml`` has them."""

import msgspec
from msgspec.structs import replace

from mnid.resources import shipped
from scoreio.errors import ParameterError

# The paper's CNN rows stand twice: beside our own CNN, and beside the network that it describes.
DENSE = "dense"
_DENSE_TWINS = {"cnn": "cnn-paper", "cnn-pl": "cnn-paper-pl", "cnn-mi": "cnn-paper-mi"}


class Row(msgspec.Struct, frozen=True, array_like=True):
    """One experiment, and what was published for it. ``piece`` narrows it to one piece."""

    dataset: str
    filter: str
    method: str
    published: tuple[float | None, ...]
    piece: str = ""
    mode: str = ""

    @property
    def labels(self) -> dict[str, str]:
        """What tells this row from the others."""
        return {key: getattr(self, key) for key in ("dataset", "piece", "filter", "method", "mode")}

    @property
    def tags(self) -> set[str]:
        """What selects this row: its labels, and `DENSE` for any row of the paper's CNN."""
        is_dense = self.filter in _DENSE_TWINS.values()
        return {*self.labels.values(), DENSE if is_dense else ""} - {""}


class Table(msgspec.Struct, frozen=True):
    """``columns`` gives the names of the figures under each heading."""

    title: str
    columns: dict[str, tuple[str, ...]]
    rows: tuple[Row, ...]

    @property
    def figures(self) -> list[str]:
        """The names of a row's figures, in order."""
        return [name for names in self.columns.values() for name in names]


class _File(msgspec.Struct):
    tables: dict[str, Table]


def published_table(name: str) -> Table:
    """A table of Wang et al. by its number, or "meredith"."""
    text = (shipped("configs") / "published.yaml").read_bytes()
    tables = msgspec.yaml.decode(text, type=_File).tables
    if name.lower() not in tables:
        raise ParameterError(f"unknown table {name!r}; choose from {', '.join(tables)}")
    table, rows = tables[name.lower()], []
    for row in table.rows:
        rows.append(row)
        if row.filter in _DENSE_TWINS:
            rows.append(replace(row, filter=_DENSE_TWINS[row.filter]))
    return replace(table, rows=tuple(rows))
