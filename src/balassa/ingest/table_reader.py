"""The steps that every table of values passes through, in order."""

from balassa.config.read_options import ValueReadOptions
from balassa.ingest.adapters import CELL_ADAPTERS, TABLE_ADAPTERS
from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.descriptions import describe_values
from balassa.ingest.inference.layout import infer_table_spec
from balassa.ingest.normalization import breakdowns, row_filters
from balassa.ingest.normalization.locations import combine_location_labels
from balassa.ingest.normalization.unpivot import unpivot_table
from balassa.ingest.normalization.years import assign_years
from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.containers import Source
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.table_spec import TableSpec
from balassa.ingest.validation.layout import validate_layout
from balassa.ingest.validation.other_columns import validate_other_columns
from balassa.ingest.validation.units import validate_descriptions, validate_notes


def create_spec(
    options: ValueReadOptions, table: SourceTable, publisher: Publisher, source: Source
) -> TableSpec:
    """Infer the spec of `table`, and validate it against the headers and the first rows."""
    if adapt := TABLE_ADAPTERS.get(publisher.adapter):
        table = adapt(table, source)
    validate_layout(spec := infer_table_spec(table, publisher, options))
    return spec


def read_described_cells(spec: TableSpec) -> CellTable:
    """Return the cells that --where and the publisher's rules keep, each with its description."""
    cells = row_filters.apply_where(unpivot_table(spec), spec)
    if adapt := CELL_ADAPTERS.get(spec.publisher.adapter):
        cells = adapt(cells, spec)
    cells = describe_values(row_filters.apply_publisher_rules(cells, spec), spec)
    validate_descriptions(cells, spec)
    return cells


def normalize_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return the described `cells` of one measure with years, location labels and whole units."""
    if spec.publisher.has_unknown_columns and len(cells):
        validate_notes(cells, spec)
    cells = assign_years(row_filters.exclude_sum_rows(cells), spec)
    cells = row_filters.apply_scales(row_filters.exclude_unusable_cells(cells, spec), spec)
    cells = validate_other_columns(breakdowns.prefer_whole_years(cells, spec), spec)
    return combine_location_labels(cells)
