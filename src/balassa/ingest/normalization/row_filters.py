"""Excludes the rows that --where, the publisher or an annotation rules out, and applies scales."""

import re
from functools import partial

import numpy as np

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization.unpivot import KEY_ROLES
from balassa.ingest.publishers import apply_rules
from balassa.ingest.table_spec import (
    DESCRIBING_ROLES,
    HEADING,
    LOCATION_ROLES,
    OTHER_PREFIX,
    TableSpec,
)
from balassa.ingest.text.vocabulary import matches_header, matches_label
from balassa.numerics.arrays import BoolArray

DECIMAL_SUGGESTIONS = [
    Suggestion({"decimal": "comma"}, "if 1.234 is over a thousand, and 1,5 is one and a half"),
    Suggestion({"decimal": "point"}, "if 1,234 is over a thousand, and 1.5 is one and a half"),
]
_FORECAST_FLAGS = {("flag", "f"), ("flag", "F")}
# No amount comes near this, and sums and squares of smaller values cannot overflow.
_MAX_VALUE = 1e100
# The error code and the message for each kind of annotation that is not a number.
_NUMBER_ERRORS = {
    "text": (
        "non_numeric_value",
        "is not a number. Correct it, or leave it blank if it is unknown.",
    ),
    "ambiguous": ("ambiguous_decimal_mark", "is ambiguous: its separator may mark thousands."),
    "other separator": ("mixed_decimal_marks", "does not have the other values' decimal mark."),
}


def apply_where(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return the rows that --where selects. Several values of one column are alternatives."""

    def normalize_value(text: str) -> str:
        """01 and 1.0 are 1, since a spreadsheet may have changed either."""
        return match[1] if (match := re.fullmatch(r"0*(\d+?)(\.0)?", text)) else text.casefold()

    for name in dict(spec.options.where):
        values = {normalize_value(text): text for key, text in spec.options.where if key == name}
        column = cells[spec.find_role(name)]
        normalized = column.map_labels(normalize_value)
        if not spec.table.part and (missing := values.keys() - normalized.labels):
            raise RefusedError(
                f"{spec.table.name} has no row in which {quote_text(name)} is "
                f"{quote_text(values[min(missing)])}. "
                f"Its values are {format_list(map(quote_text, sorted(column.labels)), 30)}.",
                code="where_value_not_found",
            )
        reason = f"{name} is not {' or '.join(text or 'blank' for text in values.values())}"
        cells = cells.exclude_cells(~normalized.match_labels(values.__contains__), reason)
    return cells


def apply_publisher_rules(cells: CellTable, spec: TableSpec) -> CellTable:
    publisher = spec.publisher
    for role, rules in publisher.rewrites.items():
        rewritten = {text: apply_rules(rules, text) or text for text in cells[role].labels}
        cells = cells.map_labels(role, rewritten.get)
    for role in filter(cells.__contains__, publisher.exclusions):
        cells = cells.exclude_labels(role, partial(apply_rules, publisher.exclusions[role]))
    cells.log.notices += filter(None, [publisher.notice])
    return cells.drop_columns(*publisher.exclusions.keys() - {*KEY_ROLES, "indicator_code"})


def exclude_strays(
    cells: CellTable, mask: BoolArray, reason: str, advice: str, code: str
) -> CellTable:
    """Exclude a few odd rows with a notice. Raise if they are half, as the table is misread."""
    if count := int(np.count_nonzero(mask)):
        cells.reject_cells(mask & (2 * count >= len(cells)), f"{reason}. {advice}", code=code)
        position = cells.locate_cell(cells.find_first(mask))
        notice = f"Left out {format_count(count, 'row')}, as at {position}: {reason}."
        cells.log.notices.append(notice)
    return cells.exclude_cells(mask, reason)


def exclude_sum_rows(cells: CellTable) -> CellTable:
    """Exclude a spreadsheet's sums: rows with no labels, or with "Total" and a blank."""
    is_total = partial(matches_label, "total")
    cells = cells.exclude_matches("year", is_total, "total")
    roles = [role for role in KEY_ROLES if role in cells]
    if not any("" in cells[role].labels for role in roles):
        return cells
    is_blank = np.array([~cells.match_labels(role, bool) for role in roles])
    has_total = np.any([cells.match_labels(key, is_total) for key in (*roles, "location_name")], 0)
    is_unlabelled = is_blank.all(axis=0) & ~cells.match_labels("location_name", bool)
    return cells.exclude_cells(is_unlabelled | (is_blank.any(axis=0) & has_total), "total")


def exclude_unusable_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return the cells that have a location and an observed number."""
    has_location = cells.match_labels(LOCATION_ROLES, any)
    advice = "Fill it in, or see --fill."
    cells = exclude_strays(cells, ~has_location, "no location", advice, "missing_location")
    for role in [role for role in cells.columns if role.startswith(OTHER_PREFIX)]:
        is_forecast = partial(_is_forecast, spec.get_header(role))
        cells = cells.exclude_matches(role, is_forecast, "forecast")
    cells = cells.exclude_matches("annotation", _FORECAST_FLAGS.__contains__, "forecast")
    cells = cells.exclude_matches("annotation", lambda tag: tag.kind == "suppressed", "suppressed")
    if decimal := spec.options.decimal:
        mask = cells.match_labels("annotation", lambda item: item.kind == "other separator")
        reason = f"a number without the decimal {decimal}"
        cells = exclude_strays(cells, mask, reason, "Check --decimal.", "decimal_option_conflict")
    if (mask := cells.match_labels("annotation", lambda item: item.kind in _NUMBER_ERRORS)).any():
        kind, text = cells["annotation"].get_label(first := cells.find_first(mask))
        code, problem = _NUMBER_ERRORS[kind]
        message = f"{cells.locate_cell(first)}: {quote_text(text)} {problem}"
        raise RefusedError(message, [] if kind == "text" else DECIMAL_SUGGESTIONS, code=code)
    if flags := sorted(text for kind, text in cells["annotation"].labels if kind == "flag"):
        count = int(cells.match_labels("annotation", lambda item: item.kind == "flag").sum())
        notice = f"Read {format_count(count, 'value')} with a flag beside the number"
        cells.log.notices.append(f"{notice}: {format_list(flags)}.")
    return cells.drop_columns("annotation")


def _is_forecast(header: str, label: str) -> bool:
    is_switch = matches_label("yes", label) and matches_header("forecast", header)
    is_status = label.lower() == "f" and matches_header("observation_status", header)
    return is_switch or is_status or matches_label("forecast", label)


def apply_scales(cells: CellTable, spec: TableSpec) -> CellTable:
    """Convert the values to whole units, and move their descriptions to the log."""
    descriptions, codes = cells["description"]
    if scales := sorted({item.tokens.scale for item in descriptions} - {0}):
        factors = np.array([item.tokens.scale or 1.0 for item in descriptions])
        with np.errstate(over="ignore"):
            cells.values[:] *= factors[0] if len(factors) == 1 else factors[codes]
        notice = f"Values are multiplied by {' or '.join(f'{scale:,.0f}' for scale in scales)}"
        if spec.publisher.has_unknown_columns:
            cells.log.notices.append(f"{notice}, and stored in whole units.")
    problem = "the value is too large to hold. Correct it."
    is_too_large = (cells.values > _MAX_VALUE) | (cells.values < -_MAX_VALUE)
    cells.reject_cells(is_too_large, problem, code="value_overflow")
    cells.log.descriptions += [(spec, description) for description in descriptions]
    roles = [role for description in descriptions for role, _ in description.labels]
    roles += [HEADING, *DESCRIBING_ROLES]
    return cells.drop_columns("description", "indicator_code", "flow_code", *roles)
