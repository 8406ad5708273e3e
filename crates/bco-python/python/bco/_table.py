"""Tables of results."""

import importlib
from html import escape
from typing import Any

from bco import _bco

_ROWS_SHOWN = 20


class Table:
    """An Arrow table. `pyarrow.table(table)`, `polars.DataFrame(table)` and DuckDB take it without a copy."""

    def __init__(self, native: _bco.Table) -> None:
        self._native = native

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream()

    def __len__(self) -> int:
        return len(self._native)

    @property
    def column_names(self) -> list[str]:
        """The names of its columns."""
        return list(self._native.head(0))

    def to_pydict(self) -> dict[str, list[Any]]:
        """Each column as a list, with None for an empty cell."""
        return self._native.head(len(self))

    def to_pylist(self) -> list[dict[str, Any]]:
        """Each row as a dict."""
        columns = self.to_pydict()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_pandas(self) -> Any:
        """The table as a `pandas.DataFrame`. This needs pandas."""
        return importlib.import_module("pandas").DataFrame(self.to_pydict())

    def _shown(self) -> list[list[str]]:
        columns = self._native.head(_ROWS_SHOWN)
        return [list(columns), *([_text(cell) for cell in row] for row in zip(*columns.values(), strict=True))]

    def __repr__(self) -> str:
        rows = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([*lines, f"[{len(self)} rows]"])

    def _repr_html_(self) -> str:
        header, *rows = self._shown()
        return html_table(header, rows) + f"<p>{len(self)} rows</p>"


def _text(cell: object) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def html_table(header: list[str], rows: list[list[Any]]) -> str:
    def line(tag: str, cells: list[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(_text(cell))}</{tag}>" for cell in cells) + "</tr>"

    return (
        f"<table><thead>{line('th', header)}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )
