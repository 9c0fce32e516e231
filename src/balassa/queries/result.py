"""`Result`, the return value of a `Warehouse` method, with its text and HTML renderings."""

import html
from dataclasses import dataclass, field

lazy import pandas as pd

from balassa.core.database import Row
from balassa.core.errors import Suggestion
from balassa.core.formatting import strip_control_characters
from balassa.queries.table_formatting import format_html_table, format_text_table


@dataclass(repr=False)
class Result:
    """What a command prints: summary `lines`, `tables` of rows by title, and `closing` lines.

    `notices` are warnings, and `suggestions` the calls that resolve them. `rows` is the complete
    answer of a command that returns a table. `load_id` is set after a load.
    """

    lines: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    closing: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    load_id: int | None = None
    suggestions: list[Suggestion] = field(default_factory=list)

    def to_pandas(self) -> pd.DataFrame:
        """Return `rows` as a DataFrame."""
        return pd.DataFrame(self.rows)

    @property
    def text(self) -> str:
        """The lines and tables as plain text, without the notices."""
        parts = [*self.lines]
        for title, rows in self.tables.items():
            if rows:
                parts += ["", title] if title else []
                parts.append(format_text_table([*rows[0]], ([*row.values()] for row in rows)))
        return strip_control_characters("\n".join([*parts, *self.closing])).lstrip("\n")

    def __repr__(self) -> str:
        parts = [*self.notices, *map(str, self.suggestions), self.text]
        return strip_control_characters("\n".join(parts))

    def _repr_html_(self) -> str:
        parts = [f"<p><em>{html.escape(notice)}</em></p>" for notice in self.notices]
        parts.append(_format_html_lines([*map(str, self.suggestions), *self.lines]))
        parts += [format_html_table(title, rows) for title, rows in self.tables.items() if rows]
        parts.append(_format_html_lines(self.closing))
        # These classes stop MathJax from typesetting text between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _format_html_lines(lines: list[str]) -> str:
    return f"<pre>{html.escape('\n'.join(lines))}</pre>" if lines else ""
