"""The indicators in one table, whether each is a set of columns or a set of rows."""

import re
from dataclasses import replace
from functools import cached_property, partial

from balassa.ingest import table_reader
from balassa.ingest.cell_table import CellTable
from balassa.ingest.gdp.indicators import Indicator, create_indicator
from balassa.ingest.inference.descriptions import tokenize_heading
from balassa.ingest.inference.value_columns import list_declared_columns
from balassa.ingest.sources.containers import Source
from balassa.ingest.table_spec import TableSpec, ValueColumn, ValueDescription
from balassa.ingest.text.tokenizer import tokenize
from balassa.ingest.text.vocabulary import normalize_header
from balassa.ingest.validation import units


class IndicatorTable:
    """A table with several headings is not read until one is chosen."""

    def __init__(self, spec: TableSpec, source: Source, column_name: str | None) -> None:
        self.spec, self.source, table = spec, source, spec.table
        columns = list(spec.value_columns)
        if spec.publisher.values:
            columns = list_declared_columns(table, spec.publisher, self._notes)
        elif not spec.is_wide and "value" not in spec.options.columns:
            headers = {index: table.headers[index] for index in spec.unread_columns}
            measured = {index: text for index, text in headers.items() if tokenize(text).measure}
            columns += [ValueColumn(index, text) for index, text in measured.items()]
            columns = [item for item in columns if table.get_sample(item.index)] or columns[:1]
        # A header such as gdp_2020 selects that year alone.
        named = table.find_columns(column_name) if column_name and columns[0].period else []
        groups: dict[str, list[ValueColumn]] = {}
        for column in [column for column in columns if column.index in named] or columns:
            # DataBank writes a series' code after its name.
            match = spec.publisher.name and re.fullmatch(r"(?s)(.*?) \[(.+)\]", column.heading)
            heading, code = match.groups() if match else (column.heading, "")
            names = (*column.names, code, table.headers[column.index] if named else "")
            groups.setdefault(heading, []).append(replace(column, heading=heading, names=names))
        self._specs = [replace(spec, value_columns=tuple(group)) for group in groups.values()]

    @cached_property
    def indicators(self) -> list[Indicator]:
        if len(self._specs) > 1:
            return [_create_heading_indicator(spec) for spec in self._specs]
        spec, descriptions = self._specs[0], self._only_cells["description"].labels
        groups: dict[Indicator, list[ValueDescription]] = {}
        for description in descriptions:
            groups.setdefault(create_indicator(spec, description), []).append(description)
        if len(groups) == 1 or not spec.publisher.has_unknown_columns:
            return list(groups)
        return [
            replace(indicator, options={"where": units.list_conditions(spec, group, descriptions)})
            for indicator, group in groups.items()
        ]

    def read_indicator(self, chosen: Indicator) -> tuple[CellTable, Indicator]:
        """Return the cells of `chosen`, and the indicator with what its rows add to it."""
        spec = self._specs[self.indicators.index(chosen) if len(self._specs) > 1 else 0]
        identify = partial(create_indicator, spec)
        if len(self._specs) == 1:
            cells = self._only_cells
            is_chosen = cells.match_labels("description", lambda item: identify(item) == chosen)
            cells = cells.exclude_cells(~is_chosen, "another measure")
        else:
            cells = table_reader.read_described_cells(spec).validate_not_empty("values")
            units.validate_single_measure(cells, spec, identify)
            chosen = identify(cells["description"].get_label(0))
        if key := spec.value_columns[0].divisor:
            divisors = spec.table.read_columns([], [spec.table.keys.index(key)]).values
            cells = cells.exclude_cells(~(divisors[cells.rows] > 0), "no population")
            cells.values[:] /= divisors[cells.rows]
        return table_reader.normalize_cells(cells, spec), chosen

    def find_release_year(self, cells: CellTable) -> int | None:
        """Return the year in which the publisher released the table, if it says."""
        table, publisher = self.spec.table, self.spec.publisher
        texts = (*cells.log.footers, self.spec.title, table.file.stem, *table.descriptions)
        if match := re.search(publisher.release, "\n".join([*texts, self._notes]), re.IGNORECASE):
            return int(match[1])
        for key in filter(table.keys.__contains__, publisher.release_columns):
            [column] = table.read_columns([table.keys.index(key)]).labels
            if years := re.findall(r"\d{4}", " ".join(column.labels)):
                return int(max(years)) + publisher.release_columns[key]
        # The IMF's portal projects five years, to 2030 or later. A file that ends sooner was cut.
        last_year = max(cells["year"].labels, default=0)
        return last_year - 5 if publisher.adapter == "imf" and last_year >= 2030 else None

    @cached_property
    def _only_cells(self) -> CellTable:
        return table_reader.read_described_cells(self._specs[0]).validate_not_empty("values")

    @property
    def _notes(self) -> str:
        """The text of the source's other sheets, and its variable labels."""
        tables = self.source.tables if self.spec.publisher.values else []
        cells = (cell for table in tables for row in table.head for cell in row if len(cell) > 9)
        return "\n".join([*(text for table in tables for text in table.descriptions), *cells])


def _create_heading_indicator(spec: TableSpec) -> Indicator:
    column = spec.value_columns[0]
    description = ValueDescription((), "", tokenize_heading(column.heading, column.unit))
    key = normalize_header(column.heading)
    return replace(create_indicator(spec, description), heading_key=key, options={})
