"""Gives each cell its year, and its part of that year, if any."""

import re
from collections.abc import Collection
from typing import NamedTuple

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.column_roles import holds_years
from balassa.ingest.normalization.row_filters import exclude_strays
from balassa.ingest.table_spec import TableSpec
from balassa.ingest.text.periods import (
    Period,
    format_months,
    is_year_header,
    parse_period,
    parse_year,
)
from balassa.ingest.text.vocabulary import matches_header, matches_label, translate_header

_ROMAN_NUMERALS = ("I", "II", "III", "IV")


class YearPart(NamedTuple):
    """A part of a year as written. `months` is empty if `text` could not be parsed."""

    text: str
    months: tuple[int, ...]


def assign_years(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return `cells` with an integer `year`, and a `period` that is a `YearPart` or blank."""
    if "year" not in cells:
        years = cells["title"].map_labels(lambda title: str(_infer_year(cells, spec, title)))
        cells = cells.set_columns(year=years)
    if invalid := [text for text in cells["year"].labels if not parse_year(text)]:
        text = invalid[0]
        reason = f"{quote_text(text)} is not a year" if text else "the year is blank"
        mask = ~cells.match_labels("year", parse_year)
        cells = exclude_strays(cells, mask, reason, "Write years as 2020.", "invalid_year")
    periods = _parse_periods(cells["year"].labels)
    # An estimate after the last plain year is a forecast.
    last = max((period.years for period in periods.values() if not period.status), default=(9999,))
    for text, period in periods.items():
        if period.status == "forecast" or (period.status and period.years > last):
            cells = cells.exclude_matches("year", text.__eq__, period.status)
    years = cells["year"].map_labels(lambda text: periods[text].year)
    if spec.options.year and years.labels not in ([spec.options.year], []):
        raise RefusedError(
            f"{spec.table.name} has its own years ({format_list(sorted(years.labels))}). "
            "--year is for a file that has none.",
            [Suggestion({"year": None})],
            code="year_option_not_applicable",
        )

    texts = cells["year", "period"].map_labels(lambda pair: _get_part(periods[pair[0]], pair[1]))
    parts = _parse_parts(texts.labels, spec)
    cells = cells.set_columns(year=years, period=texts.map_labels(parts.__getitem__))
    is_annual = cells.match_labels("frequency", lambda text: matches_label("annual", text))
    is_undated = ~is_annual & ~cells.match_labels("period", bool)
    return cells.exclude_cells(is_undated, "monthly or quarterly data").drop_columns("frequency")


def _get_part(period: Period, label: str) -> str:
    """Return the part of the year that the `label` of the period column gives, else `period`'s."""
    if is_year_header(label):
        if months := parse_period(label).months:
            return format_months(months)
    elif not matches_label("annual", label):
        return label
    return period.day or format_months(period.months)


def _parse_periods(texts: Collection[str]) -> dict[str, Period]:
    """Parse `texts` together: 2011-12 may be a fiscal year, and a date may stand for its year."""
    periods = {text: parse_period(text) for text in texts}
    dates = [period for period in periods.values() if period.day]
    # Two dates such as 2020-12-01 and 2021-01-01 are months, although each has a year of its own.
    is_month_pair = len(dates) == len({date.day for date in dates}) == 2
    if len({date.years for date in dates}) == len(dates) and not is_month_pair:
        periods = {text: period._replace(day="") for text, period in periods.items()}
    pairs = [match for text in texts if (match := re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text))]
    if len(pairs) > 1 and all((int(pair[1]) + 1) % 100 == int(pair[2]) for pair in pairs):
        periods = {text: period._replace(months=()) for text, period in periods.items()}
    return periods


def _parse_parts(texts: Collection[str], spec: TableSpec) -> dict[str, YearPart | str]:
    """Return each of `texts` as a `YearPart`, or as "" if it is a whole year."""
    numeric = [text for text in texts if re.fullmatch(r"(?i)[mst]?[\d./-]+", text)]
    fields = {text: re.findall(r"\d+", text) for text in numeric}
    # In a date without its year, the month is the field that stays within 12.
    has_day_first = any(len(found) > 1 and int(found[0]) > 12 for found in fields.values())
    has_fixed_day = len({found[0] for found in fields.values() if found}) == 1 < len(fields)
    field = 1 if has_day_first or has_fixed_day else 0
    numbers = {text: int(found[: field + 1][-1][:9]) for text, found in fields.items() if found}
    numbers |= {text: _ROMAN_NUMERALS.index(text) + 1 for text in {*texts} & {*_ROMAN_NUMERALS}}
    words, used = translate_header(spec.get_header("period")), set(numbers.values())
    # Numbers count months, unless the header or the numbers themselves show longer parts.
    is_quarterly = "quarter" in words or used in ({1, 2, 3, 4}, {3, 6, 9, 12}, {1, 4, 7, 10})
    length = 6 if "half" in words else 3 if is_quarterly and "month" not in words else 1
    is_cumulative = any(matches_header("cumulative", line) for line in list_heading_lines(spec))
    parts: dict[str, YearPart | str] = {}
    for text in texts:
        period = parse_period(text)
        months = () if period.remainder else period.months
        if text in numbers and "week" in words:
            months = (min(numbers[text] * 12 // 53, 11),)
        elif text in numbers and max(used) <= 12:
            index = (numbers[text] - 1) // (length if max(used) * length > 12 else 1)
            months = tuple(range(index * length, (index + 1) * length))
        months = tuple(range(months[-1] + 1)) if months and is_cumulative else months
        is_whole = len(months) == 12 or not (months or period.remainder or text in numbers)
        # Beside the twelve months, month 0 is the whole year.
        is_whole = is_whole or (numbers.get(text) == 0 and used == {*range(13)})
        parts[text] = "" if is_whole else YearPart(text, months)
    return parts


def list_heading_lines(spec: TableSpec) -> list[str]:
    """Return the values' heading, then the sheet's name and the title's lines if they count."""
    titles = [spec.table.sheet, *spec.title.split(" | ")] if spec.reads_titles else []
    return [spec.value_columns[0].heading, *titles]


def _infer_year(cells: CellTable, spec: TableSpec, title: str) -> int:
    """Return the year of rows that have no column for it."""
    table, options = spec.table, spec.options
    section = title.partition(" | ")[0]
    texts = [section if is_year_header(section) else "", table.sheet, title]
    dated = (text for text in texts if parse_period(text).years > (999,))
    text = next(dated, "") if spec.reads_titles else ""
    years = parse_period(text).years
    if options.year and years and not years[0] <= options.year <= years[-1]:
        message = f"is headed {quote_text(text)}, which is not of the year {options.year}."
        ignore_title = Suggestion({"ignore": ["title"]}, "if that is wrong")
        suggestions = [Suggestion({"year": years[-1]}), ignore_title]
        raise RefusedError(f"{table.name} {message}", suggestions, code="year_conflict")
    if options.year:
        return options.year
    if len(years) == 1:
        cells.log.notices.append(f"{table.name}: the year is taken from the heading.")
        return years[0]
    if assumed := options.assumed_year:
        cells.log.notices.append(f"The table has no year, so it is stored under {assumed}.")
        return assumed
    headers = [table.get_column_name(i) for i in spec.unread_columns if holds_years(table, i)]
    years = years or tuple(year for year in parse_period(table.file.stem).years if year > 999)
    raise RefusedError(
        f"{table.name} has no column of years. Give its year with --year, "
        "or name the column with --columns year=HEADER.",
        [
            *(Suggestion({"columns": {"year": header}}) for header in headers),
            *(Suggestion({"year": year}, f"if it is of {year}") for year in years),
        ],
        code="missing_year",
    )
