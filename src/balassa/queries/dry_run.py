"""The summary of `load --dry-run`: what was inferred, and the totals that would be stored."""

import numpy as np

from balassa.core.database import Row
from balassa.core.formatting import format_count, format_list
from balassa.ingest.tidy import ProductRows, SeriesRows, TradeRows
from balassa.queries.result import Result
from balassa.queries.summaries import describe_row_counts
from balassa.reference.wto_groups import MAIN_GROUPS, TOTAL

_MAX_SPECS = 5


def summarize_dry_run(rows: TradeRows | SeriesRows | ProductRows) -> Result:
    """Return the summary of `rows`. Its `rows` are the totals by year."""
    report = rows.report
    sources = format_list((file.source for file in report.files), 3)
    lines = [f"Dry run of {sources} ({report.layout}). Nothing is stored."]
    result = Result([*lines, *describe_row_counts(report)], report.notices)
    for name, parts in list(report.specs.items())[:_MAX_SPECS]:
        result.tables[name] = [dict(zip(("part", "value", "from"), p, strict=True)) for p in parts]
    if len(report.specs) > _MAX_SPECS:
        result.closing.append(
            f"Not shown: {format_count(len(report.specs) - _MAX_SPECS, 'table')}."
        )
    if isinstance(rows, TradeRows):
        result.lines.append(f"Products: {rows.classification}. Unit: {rows.unit or 'not stated'}.")
    if not isinstance(rows, ProductRows):
        result.rows = [_summarize_year(rows, year) for year in np.unique(rows.year).tolist()]
        result.tables["By year"] = result.rows
    return result


def _summarize_year(rows: TradeRows | SeriesRows, year: int) -> Row:
    span = slice(*np.searchsorted(rows.year, [year, year + 1]))
    values, row = rows.value[span], {"year": year, "locations": len(np.unique(rows.location[span]))}
    if isinstance(rows, SeriesRows):
        return row | {"minimum": values.min(), "median": np.median(values), "maximum": values.max()}
    if rows.is_nested:  # The WTO's groups still overlap.
        codes = np.array([product.code for product in rows.products])[rows.product[span]]
        values = values[np.isin(codes, [TOTAL] if TOTAL in codes else MAIN_GROUPS)]
    return row | {"products": len(np.unique(rows.product[span])), "total": float(values.sum())}
