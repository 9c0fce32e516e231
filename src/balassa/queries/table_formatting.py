"""Formats rows as a text table for terminals, or an HTML table for notebooks."""

import html
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

lazy from rich.cells import cell_len

from balassa.core.database import Row

_MAX_TEXT_ROWS = 1000
_MAX_HTML_ROWS = 60


def format_text_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Return aligned columns. The terminal's width is ignored, so that no digit is truncated."""
    head = list(islice(rows, _MAX_TEXT_ROWS + 1))
    columns = [
        _format_column(name, [row[index] for row in head[:_MAX_TEXT_ROWS]])
        for index, name in enumerate(header)
    ]
    heading, *lines = ["   ".join(cells) for cells in zip(*columns, strict=True)] or [""]
    if len(head) > _MAX_TEXT_ROWS:
        lines.append(f"Only the first {_MAX_TEXT_ROWS:,} rows are shown. --format csv prints all.")
    return "\n".join(line.rstrip() for line in (heading, "─" * cell_len(heading), *lines))


def _format_column(name: str, values: list[Any]) -> list[str]:
    """Return `name` and `values` padded to one display width, right-aligned if numeric."""
    is_numeric = any(isinstance(value, int | float | Decimal) for value in values)
    align = str.rjust if is_numeric else str.ljust
    cells = [_format_cell(value) for value in (name, *values)]
    width = max(map(cell_len, cells))
    return [align(cell, width + len(cell) - cell_len(cell)) for cell in cells]


def format_html_table(title: str, rows: Sequence[Row]) -> str:
    header = _format_html_row("th", rows[0])
    body = "".join(_format_html_row("td", row.values()) for row in rows[:_MAX_HTML_ROWS])
    table = (
        f"<p>{html.escape(title)}</p><table><thead>{header}</thead><tbody>{body}</tbody></table>"
    )
    omitted_count = len(rows) - _MAX_HTML_ROWS
    return table + (f"<p>and {omitted_count:,} more rows</p>" if omitted_count > 0 else "")


def _format_html_row(tag: str, values: Iterable[Any]) -> str:
    cells = "".join(f"<{tag}>{html.escape(_format_cell(value))}</{tag}>" for value in values)
    return f"<tr>{cells}</tr>"


def _format_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value:.6g}"
    return "" if value is None else "".join(filter(str.isprintable, " ".join(str(value).split())))
