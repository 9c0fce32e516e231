"""Keeps whole years only, and sums over the months and the columns that --sum names."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from balassa.core.errors import RefusedError
from balassa.core.formatting import format_list
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization import aggregation
from balassa.ingest.normalization.years import list_heading_lines
from balassa.ingest.table_spec import LEVEL_PREFIX, OTHER_PREFIX, TableSpec
from balassa.ingest.text.periods import format_months, parse_period
from balassa.ingest.text.vocabulary import matches_label
from balassa.reference.entities import Exclusion

_DESCRIPTIVE_ROLES = ("table", "title", "sector", "product_indent", "location_indent")
# If a location's other months predict this many rows, its months without any were not reported.
_MIN_EXPECTED_ROWS = 12


def list_key_roles(cells: CellTable) -> list[str]:
    """Return the roles that identify a cell, without the columns that have no known meaning."""
    prefixes = (OTHER_PREFIX, LEVEL_PREFIX, *_DESCRIPTIVE_ROLES)
    return [role for role in cells.columns if not role.startswith(prefixes)]


def is_breakdown_total(label: str) -> bool:
    return matches_label("breakdown_total", label) or matches_label("total", label)


def get_period_role(spec: TableSpec) -> str:
    return "period" if "period" in spec.label_columns else "year"


def prefer_whole_years(cells: CellTable, spec: TableSpec) -> CellTable:
    """Exclude parts of years beside whole ones. The role `period` stays if parts are left."""
    parts, role = cells["period"].labels, get_period_role(spec)
    if not any(parts):
        is_plain = role == "year" and not spec.publisher.name and not cells.log.is_stock
        return (_apply_month_notes(cells, spec) if is_plain else cells).drop_columns("period")
    if len(parts) == 1 and (role in spec.filtered_roles or spec.value_columns[0].period):
        _mark_partial_years(cells, parts[0].months)
    elif role in spec.summed_roles or ("" not in parts and spec.publisher.has_unknown_columns):
        return cells
    else:
        cells = cells.exclude_matches("period", bool, "monthly or quarterly data")
    return cells.drop_columns("period")


def _apply_month_notes(cells: CellTable, spec: TableSpec) -> CellTable:
    """Apply a header, a title or a note such as "2021: January to June"."""
    footer = cells.log.footers[0].split(" | ") if spec.reads_titles else []
    for line in (*list_heading_lines(spec), *footer):
        period, own_years = parse_period(line), cells["year"].labels
        if len(period.months) < 2:
            continue
        years = period.years or ((max(own_years, default=0),) if line.startswith("*") else ())
        # "January to June, 2020 and 2021" is about both years.
        if len(own_years) > 1 and years and (len(years) == 1 or period.text[:1].isdigit()):
            reason = f"{years[-1]} covers only {format_months(period.months)}"
            cells = cells.exclude_matches("year", years[-1].__eq__, reason)
        elif not years or {*years} & {*own_years}:
            _mark_partial_years(cells, period.months)
    return cells


def _mark_partial_years(cells: CellTable, months: tuple[int, ...]) -> None:
    """Add `months` to the values' descriptions, so that they never join whole years."""
    if (name := format_months(months)) and not (log := cells.log).is_stock:
        log.descriptions = [(spec, replace(item, months=name)) for spec, item in log.descriptions]
        log.notices.append(f"The values cover only {name}, so they cannot join whole years.")


def sum_breakdowns(cells: CellTable) -> CellTable:
    """Sum over the columns that --sum names. A total replaces the rows that it covers."""
    roles = [role for role in cells.columns if role.startswith(OTHER_PREFIX) or role == "period"]
    if not roles or not len(cells):
        return cells.drop_columns(*roles)
    key = [role for role in list_key_roles(cells) if role != "period"]
    cells = _exclude_incomplete_years(cells) if "period" in roles else cells
    cells = aggregation.remove_duplicates(cells.validate_not_empty("whole year"), [*key, *roles])
    for role in roles:
        scope = key if role == "period" else [*key, *(other for other in roles if other != role)]
        is_marked = operator.not_ if role == "period" else is_breakdown_total
        totals = {*filter(is_marked, cells[role].labels)} or find_total_label(cells, role, scope)
        if len(totals) > 1:
            raise RefusedError(
                f"{cells.log.subject} has several totals ({format_list(sorted(totals))}). "
                "Choose one with --where.",
                code="several_totals",
            )
        is_total = cells.match_labels(role, totals.__contains__)
        cells = aggregation.exclude_covered(cells, scope, is_total, "part beside its total")
    return aggregation.sum_cells(cells.drop_columns(*roles), key)


def find_total_label(cells: CellTable, role: str, key: Sequence[str]) -> set[Any]:
    """Return the label whose values are those of all the other labels together, if there is one."""
    labels, codes = cells[role]
    sizes = np.bincount(codes, cells.values)
    if len(labels) < 3 or sizes.max() < sizes.sum() / 4:
        return set()
    largest, groups = int(sizes.argmax()), cells[tuple(key)].codes
    # Month 13 or 99, if it is this large, is the year, even where the months were not revised.
    if role == "period" and len(labels) == 13 and labels[largest].text in ("13", "99"):
        return {labels[largest]}
    totals = np.bincount(groups, np.where(codes == largest, cells.values, 0))
    is_sum = np.isclose(2 * totals, np.bincount(groups, cells.values), rtol=0.01) & (totals > 0)
    return {labels[largest]} if is_sum.sum() >= max(3, 0.8 * len(totals)) else set()


def _exclude_incomplete_years(cells: CellTable) -> CellTable:
    """Exclude a year that lacks a part. Where none is whole, the fullest are kept and marked."""
    parts = [part for part in cells["period"].labels if part]
    spans = {frozenset(part.months) for part in parts}
    if "" not in cells["period"].labels and any(a & b for a, b in combinations(spans, 2)):
        raise RefusedError(
            f"{cells.log.subject} has parts of a year that overlap, as months and quarters do. "
            "Choose among them with --where.",
            code="overlapping_periods",
        )
    by_basket: dict[tuple[int, Any], set[int | str]] = defaultdict(set)
    by_year: dict[int, set[int | str]] = defaultdict(set)
    for year, location, part in cells["year", "location", "period"].labels:
        for months in (by_basket[year, location], by_year[year]):
            months.update((part.months or [part.text]) if part else range(12))
    # A small location may export nothing for a month, but hardly for a quarter.
    is_coarse = all(len(part.months) > 2 for part in parts)
    fullest = max((by_basket if is_coarse else by_year).values(), key=len)
    required = 12 if is_coarse and len(parts) > 1 else min(len(fullest), 12)
    _mark_partial_years(cells, tuple(sorted(month for month in fullest if isinstance(month, int))))
    incomplete = set()
    for basket, count in aggregation.count_by_labels(cells, ("year", "location")).items():
        missing_count = required - len(by_basket[basket])
        is_unreported = missing_count * count / (len(by_basket[basket]) + 1) >= _MIN_EXPECTED_ROWS
        if missing_count > 0 and (is_coarse or len(by_year[basket[0]]) < required or is_unreported):
            incomplete.add(basket)
    reason = f"year that lacks a {'quarter' if {*map(len, spans)} == {3} else 'month'}"
    kept_years = {year for year, _ in by_basket.keys() - incomplete}
    lost_years = sorted(by_year.keys() - kept_years)
    cells.log.exclusions += [Exclusion(reason, year) for year in lost_years]
    lost = [(year, location) for year, location in incomplete if year in kept_years]
    if names := [f"{aggregation.format_label(location)} in {year}" for year, location in lost]:
        cells.log.notices.append(f"Left out, each as a {reason}: {format_list(sorted(names), 20)}.")
    return cells.exclude_matches(("year", "location"), incomplete.__contains__, reason)
