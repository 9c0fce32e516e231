"""Checks a series by its values and its locations, where its labels may not say what it is."""

import re
from dataclasses import replace

import numpy as np

from balassa.config.read_options import SeriesReadOptions
from balassa.core.assets import DATA_DIRECTORY
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count
from balassa.ingest.cell_table import CellTable
from balassa.ingest.gdp.indicators import GDP, Indicator, IndicatorKind, Requirement
from balassa.ingest.normalization.aggregation import query_cells
from balassa.ingest.normalization.row_filters import DECIMAL_SUGGESTIONS
from balassa.ingest.sources.delimited import DelimitedTable
from balassa.ingest.text import tokenizer
from balassa.ingest.validation import units
from balassa.numerics.arrays import FloatArray

_LOW_INCOME, _HIGH_INCOME, _IMPOSSIBLE_INCOME = 200, 10**6, 10**8
_MAX_INCOME_RATIO = 1000
_REGION_CODE = re.compile(r"[A-Z]{2}-?\w{0,3}$")


def get_currency(cells: CellTable, chosen: Indicator, options: SeriesReadOptions) -> str | None:
    """Return the currency. A national one is accepted only for the regions of one country."""
    if chosen.kind is not IndicatorKind.NATIONAL:
        return chosen.tokens.currency_code
    locations = cells["location"].labels
    # Codes such as NUTS begin with their country's.
    prefixes = {item.code[:2] if _REGION_CODE.match(item.code) else "" for item in locations}
    if len(prefixes) > 1 or any(location.is_country for location in locations):
        raise GDP.create_error(chosen, f"{cells.log.subject} may hold several currencies")
    if options.unit is None and prefixes == {""}:
        raise units.create_national_currency_error(cells.log.subject)
    named = tokenizer.tokenize(options.unit or "").currency_code
    return named or options.unit or f"{tokenizer.NATIONAL_CURRENCY} of {min(prefixes)}"


def validate_values(
    cells: CellTable, chosen: Indicator, requirement: Requirement, options: SeriesReadOptions
) -> None:
    values = cells.values
    is_named = bool(options.column or "value" in options.columns)
    if chosen.kind in (IndicatorKind.UNSTATED, IndicatorKind.OTHER):
        _validate_magnitude(cells, chosen, requirement, options)
    if requirement is not GDP and options.unit is None and cells.log.scale == 1:
        _validate_population_scale(cells)
    # A scale error shows in the size of a stated GDP per capita, so its other words do not matter.
    is_income = requirement is GDP and chosen.tokens.is_per_capita
    is_vouched = is_named or (is_income and float(np.median(values)) > _LOW_INCOME)
    for spec, description in cells.log.descriptions:
        units.validate_known_words(spec, description, is_vouched=is_vouched)
    is_text = all(isinstance(table, DelimitedTable) for table in cells["table"].labels)
    is_small = values.min() >= 1 and values.max() < 1000
    has_thousandths = (values == values.round(3)).all() and np.mean(values == values.round(2)) < 0.5
    if is_text and not options.decimal and is_small and has_thousandths:
        problem = f"{values[0]:.3f} is ambiguous: its point may mark thousands."
        message = f"{cells.locate_cell(0)}: {problem}"
        raise RefusedError(message, DECIMAL_SUGGESTIONS, code="ambiguous_decimal_mark")


def _validate_magnitude(
    cells: CellTable, chosen: Indicator, requirement: Requirement, options: SeriesReadOptions
) -> None:
    subject, values = f"{cells.log.subject}: {chosen.display_name!r}", cells.values
    tokens, negative_count = chosen.tokens, int(np.count_nonzero(values < 0))
    median, is_gdp = float(np.median(values)), tokens.measure == tokenizer.GDP
    if negative_count > max(2, len(cells) / 20) and median < 50:
        raise RefusedError(
            f"{subject} looks like growth rates: {negative_count:,} of its values are negative, "
            f"and their median is {median:.3g}. Load a file of {requirement.name}.",
            code="values_resemble_growth_rates",
        )
    if is_gdp and (median > _IMPOSSIBLE_INCOME or requirement is not GDP):
        raise requirement.create_error(replace(chosen, kind=IndicatorKind.TOTAL), cells.log.subject)
    is_named = options.column or options.unit or "value" in options.columns
    if is_gdp and not is_named and _follows_population(cells):
        raise RefusedError(
            f"{subject} follows the size of each country's economy, so it is not taken as GDP per "
            'head. Divide it by population. --unit "GDP per head" overrules this.',
            code="values_resemble_total_gdp",
        )
    # Naming a column of many low values, such as life expectancies, does not make them incomes.
    has_words = tokens.remainder or cells.log.specs[0].title
    is_low = median < _LOW_INCOME and has_words and not is_gdp and not tokens.currency
    is_low = is_low and not options.unit and not (is_named and len(cells) < 3)
    # The totals of small and large economies lie much further apart than their incomes do.
    latest = values[(cells.get_years() == max(cells["year"].labels)) & (values > 0)]
    ceiling = np.inf if tokens.currency else _HIGH_INCOME / 4
    limit = min(_MAX_INCOME_RATIO * latest.min(initial=np.inf), ceiling)
    is_high = median > _HIGH_INCOME / (5 if is_gdp else 1) or (is_gdp and (latest > limit).any())
    if requirement is GDP and (is_low or (is_high and not is_named)):
        advice = ' --unit "GDP per head" overrules this.' if is_low else ""
        suggestion = Suggestion({"unit": "GDP per head"}, "if it is GDP per head after all")
        raise RefusedError(
            f"{subject} runs from {values.min():,.0f} to {values.max():,.0f}, which is unlike GDP "
            f"per head, so it is not taken as that.{advice}",
            [] if is_low else [suggestion],
            code="implausible_gdp_per_capita",
        )
    if is_gdp:
        cells.log.notices.append(f"Took {chosen.display_name!r} to be per head. Check that it is.")


def _validate_population_scale(cells: CellTable) -> None:
    """Raise if a population without a scale is a fixed fraction of its countries', or tiny."""
    log_values, _, log_populations = _match_reference_values(cells)
    log_ratios = log_populations - log_values if len(log_values) > 2 else np.zeros(1)
    ratio = np.exp(np.median(log_ratios)) if np.std(log_ratios) < 0.3 else 1
    is_fractional = np.median(cells.values) < 1000 and np.mean(cells.values % 1 > 0) > 0.5
    if (ratio > 500 or is_fractional) and not cells.log.specs[0].publisher.name:
        scales = ["million", "thousand"] if ratio > 3e4 else ["thousand", "million"]
        raise RefusedError(
            f"{cells.log.subject}: a median of {np.median(cells.values):,.6g} is unlike a number "
            "of persons. Give its scale.",
            [Suggestion({"unit": unit}, f"if it is in {unit}s") for unit in (*scales, "unit")],
            code="implausible_population",
        )


def _follows_population(cells: CellTable) -> bool:
    """Return whether countries' values, at any scale, follow their GDP more than their income."""
    log_values, log_incomes, log_populations = _match_reference_values(cells)
    excess = log_values - log_incomes
    return len(excess) > 2 and np.std(excess - log_populations) < min(0.7, np.std(excess) / 2.5)


def _match_reference_values(cells: CellTable) -> FloatArray:
    """Return the logs of the last year's values, and of their countries' income and population."""
    year, directory = max(cells["year"].labels), str(DATA_DIRECTORY / "demo")
    result = query_cells(cells, "demo_incomes", ["year"], year=year, directory=directory)
    known = {row.pop("country"): [*row.values()] for row in result.to_pylist()}
    is_known = cells.match_labels("location", lambda item: item.is_country and item.code in known)
    used = np.flatnonzero(is_known & (cells.get_years() == year) & (cells.values > 0)).tolist()
    matches = [(np.log(cells.values[i]), *known[cells["location"].get_label(i).code]) for i in used]
    return np.array(matches).reshape(-1, 3).T


def describe_jumps(cells: CellTable) -> list[str]:
    """Return a notice of the largest change from one year to the next, if it is tenfold."""
    years = cells.get_years()
    if not len(jumps := query_cells(cells, "tenfold_jumps", ["location"], {"year": years})):
        return []
    earlier, later = (column[0].as_py() for column in jumps.columns)
    return [
        f"{format_count(len(jumps), 'jump')} of over tenfold in a year, loaded as given. The "
        f"largest: {cells['location'].get_label(later).name} goes from {cells.values[earlier]:,.6g}"
        f" in {years[earlier]} to {cells.values[later]:,.6g} in {years[later]}."
    ]
