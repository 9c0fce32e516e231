"""Entry point for sources of GDP per capita and population."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from balassa.config.read_options import SeriesReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_list
from balassa.ingest.cell_table import CellTable, concatenate_cells
from balassa.ingest.gdp import plausibility
from balassa.ingest.gdp.indicator_table import IndicatorTable
from balassa.ingest.gdp.indicators import GDP, POPULATION, Indicator, Requirement, choose_indicator
from balassa.ingest.inference.table_selection import select_tables
from balassa.ingest.normalization import aggregation
from balassa.ingest.normalization.breakdowns import sum_breakdowns
from balassa.ingest.normalization.locations import resolve_cell_locations
from balassa.ingest.publishers import Publisher, load_publishers
from balassa.ingest.sources.containers import Source
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.suggestions import run_reader
from balassa.ingest.table_reader import create_spec
from balassa.ingest.tidy import SeriesRows, ValueUnit
from balassa.ingest.validation.other_columns import validate_one_level

_KEY = ("year", "location")


def read_gdp(sources: Sequence[object], options: SeriesReadOptions) -> SeriesRows:
    """Read paths, URLs or data frames, and return one series of GDP per capita."""
    return run_reader(partial(_read_sources, GDP), sources, options)


def read_population(sources: Sequence[object], options: SeriesReadOptions) -> SeriesRows:
    """Read paths, URLs or data frames, and return population in persons."""
    return run_reader(partial(_read_sources, POPULATION), sources, options)


def _read_sources(
    requirement: Requirement, sources: Sequence[Source], options: SeriesReadOptions
) -> SeriesRows:
    subject = format_list((source.name for source in sources), 3)
    if options.sum and requirement is GDP:
        message = f"{subject}: values per head cannot be added up."
        raise RefusedError(message, [Suggestion({"sum": None})], code="sum_not_allowed")

    def create_table(table: SourceTable, publisher: Publisher, source: Source) -> IndicatorTable:
        spec = create_spec(options, table, publisher, source)
        return IndicatorTable(spec, source, options.column)

    selection = select_tables(sources, options.table, load_publishers("series"), create_table)
    indicators = list(dict.fromkeys(item for table in selection.specs for item in table.indicators))
    chosen = choose_indicator(indicators, requirement, options.column, subject)
    cells, chosen, release_year = _read_indicator(selection.specs, chosen)
    if not requirement.allows_indicator(chosen):
        raise requirement.create_error(chosen, subject)
    cells.log.notices[:0] = _describe_choice(chosen, 0 if options.column else len(indicators) - 1)
    cells = resolve_cell_locations(cells, ["year"], options, is_additive=requirement is POPULATION)
    validate_one_level(cells.validate_not_empty(requirement.name))
    currency = plausibility.get_currency(cells, chosen, options)
    plausibility.validate_values(cells, chosen, requirement, options)
    if count := int(np.count_nonzero(is_missing := cells.values <= 0)):
        position = cells.locate_cell(int(is_missing.argmax()))
        notice = f"Took {format_count(count, 'value')} of zero or less as missing"
        cells.log.notices.append(f"{notice}, such as at {position}.")
    cells = cells.exclude_cells(is_missing, "zero or less").validate_not_empty(requirement.name)
    cells = aggregation.sort_cells(aggregation.remove_duplicates(cells, _KEY), _KEY)
    cells.log.notices += plausibility.describe_jumps(cells)
    return SeriesRows(
        report=selection.create_report(cells.log),
        measure=chosen.label,
        release_year=release_year,
        locations=cells["location"].labels,
        year=cells.get_years(),
        location=np.ascontiguousarray(cells["location"].codes),
        value=cells.values,
        value_unit=ValueUnit(currency, cells.log.scale, chosen.tokens.prices or None),
        has_projections=any(publisher.has_projections for publisher in selection.publishers),
    )


def _read_indicator(
    tables: Sequence[IndicatorTable], chosen: Indicator
) -> tuple[CellTable, Indicator, int | None]:
    """Return the cells of `chosen` in all tables, its full description and its first release."""
    used = [table for table in tables if chosen in table.indicators]
    unused = [table for table in tables if table not in used]
    parts, (chosen, *others) = zip(*(table.read_indicator(chosen) for table in used), strict=True)
    used_sources = {id(table.source) for table in used}
    others += [table.indicators[0] for table in unused if id(table.source) not in used_sources]
    if other := next((other for other in others if other != chosen), None):
        raise RefusedError(
            f"{format_list(dict.fromkeys(table.source.name for table in tables), 3)} hold both "
            f"{chosen.display_name!r} and {other.display_name!r}. "
            "Load each measure as its own series.",
            code="mixed_indicators",
        )
    release_years = filter(None, map(IndicatorTable.find_release_year, used, parts, strict=True))
    cells = sum_breakdowns(concatenate_cells(parts))
    if names := format_list((item.spec.table.part or item.spec.table.name for item in unused), 15):
        cells.log.notices.append(f"Not read, because they hold other measures: {names}.")
    return cells, chosen, min(release_years, default=None)


def _describe_choice(chosen: Indicator, other_count: int) -> list[str]:
    option = next(iter(chosen.options), "column")
    name = chosen.names[0] if option == "table" else chosen.display_name
    notices = [f"The measure is {chosen.label!r}."] if chosen.label else []
    if other_count:
        others = format_count(other_count, "other measure")
        notices = [f"Chose {name!r} over {others}; --{option} picks one."]
    if chosen.tokens.prices == "current":
        notices.append("It is at current prices, so its growth includes inflation.")
    return notices
