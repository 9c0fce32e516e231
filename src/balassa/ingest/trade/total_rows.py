"""Rows for all products together: excluded, and compared with the products that are kept."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from balassa.config.read_options import TradeReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import quote_text
from balassa.ingest.cell_table import CellTable, ReadLog, concatenate_cells
from balassa.ingest.normalization import aggregation
from balassa.ingest.normalization.levels import is_named_in
from balassa.ingest.text.vocabulary import matches_label
from balassa.ingest.trade.partners import KEY
from balassa.ingest.trade.product_levels import UNCLASSIFIED
from balassa.reference.concordances import truncate_code


class TotalRows(NamedTuple):
    """The largest total's `label`, and its `values` by year and the source's location label."""

    label: str = ""
    values: Mapping[Any, float] = {}


def extract_totals(
    cells: CellTable, names: Mapping[str, str], options: TradeReadOptions, *, is_additive: bool
) -> tuple[CellTable, TotalRows]:
    """Return the cells that no label, name or option marks as totals, and the totals."""

    def is_total(label: str) -> bool:
        texts = label, names.get(label, label)
        if is_named_in(options.keep, *texts):
            return False
        is_marked = any(matches_label("total", text) for text in texts)
        return is_marked or is_named_in(options.total, *texts)

    if not (mask := cells.match_labels("product", is_total)).any():
        return cells, TotalRows()
    if mask.all():
        message = f"{cells.log.subject} holds totals only, and complexity compares products."
        raise RefusedError(f"{message} Download the data by product.", code="only_totals")
    totals = cells.take_cells(np.flatnonzero(mask))
    sums = aggregation.sum_by_labels(totals, "product")
    label = max(sorted(sums), key=sums.__getitem__)
    # "Coffee total" may be a product: if it is too small to be the total of all, or if that total
    # exceeds the other products by its value. The selection of a level then decides, or asks.
    product_sum = cells.values[~mask].sum()
    named = {
        text
        for text in sums
        if matches_label("named_total", names.get(text, text))
        and not is_named_in(options.total, text, names.get(text))
    }
    is_partial = label in named and not matches_label("grand_total", label)
    if is_additive and is_partial and 1.05 * sums[label] < product_sum:
        mask &= ~cells.match_labels("product", named.__contains__)
        return cells.exclude_cells(mask, "total"), TotalRows()
    doubtful = {text for text in named - {label} if sums[text] <= sums[label] - product_sum}
    mask &= ~cells.match_labels("product", doubtful.__contains__)
    totals = totals.take_cells(np.flatnonzero(totals.match_labels("product", label.__eq__)))
    baskets, codes = totals[KEY[:2]]
    values = {baskets[code]: value for code, value in zip(codes, totals.values, strict=True)}
    cells = cells.exclude_cells(mask, "total")
    return cells.set_columns(source_location=cells["location"]), TotalRows(label, values)


def compare_with_totals(
    cells: CellTable, totals: TotalRows, digits: int, options: TradeReadOptions
) -> CellTable:
    """Report how much of `totals` is kept. With --remainder, one more product takes the rest."""
    if not totals.label and not options.remainder:
        return cells
    baskets, codes = cells["year", "source_location"]
    expected = np.array([totals.values.get(basket, 0.0) for basket in baskets])
    if not expected.any():
        if options.remainder:
            cells.log.notices.append("No row is named Total, so no remainder is kept.")
        return cells
    kept = np.where(expected > 0, np.bincount(codes, cells.values), 0)
    share, name = kept.sum() / expected.sum(), quote_text(totals.label)
    is_settled = digits or options.keep or totals.label in options.total
    if share > 1.05 and not is_settled and matches_label("grand_total", totals.label):
        raise _create_excess_error(cells, totals.label, share)
    first_cells, gaps = np.unique(codes, return_index=True)[1], expected - kept
    notice = f"The products add up to {share:.1%} of the rows {name}."
    if abs(gaps[worst := int(np.abs(gaps).argmax())]) > 1e-9 * expected[worst]:
        notice += (
            f" The widest gap is {cells['location'].get_label(int(first_cells[worst])).name} in "
            f"{baskets[worst][0]}: {kept[worst]:,.12g} of {expected[worst]:,.12g}."
        )
    is_short = gaps > 1e-9 * expected
    if not (options.remainder and is_short.any()):
        cells.log.notices.append(
            notice + (" --remainder keeps the rest." if is_short.any() else "")
        )
        return cells
    remainder = truncate_code("", digits) if digits else UNCLASSIFIED
    cells.log.notices.append(f"{notice} The rest is kept as {remainder!r}.")
    rest = cells.take_cells(first_cells[is_short]).map_labels("product", lambda _: remainder)
    rest = replace(rest, log=ReadLog(), values=gaps[is_short], row_counts=None)
    cells.log.excluded_row_counts["total"] -= len(rest)
    return aggregation.sum_cells(concatenate_cells([cells, rest]), KEY)


def _create_excess_error(cells: CellTable, total: str, share: float) -> RefusedError:
    suggestions = [Suggestion({"total": [total]}, "if no product contains another")]
    # ILOSTAT lists several classifications in one column, each under a prefix.
    labels = cells["product"].labels
    [(main, count)] = Counter(label.partition(":")[0] for label in labels).most_common(1)
    if count > 1 and (others := sorted(label for label in labels if not label.startswith(main))):
        suggestions.insert(0, Suggestion({"total": others}, f"to keep {quote_text(main)}"))
    return RefusedError(
        f"{cells.log.subject}: the products add up to {share:.0%} of the rows "
        f"{quote_text(total)}, so some contain others. Name those with --total.",
        suggestions,
        code="products_exceed_total",
    )
