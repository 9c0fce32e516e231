"""Matches the tables of a load's sources to publishers, and sets aside those with no data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list
from balassa.ingest.cell_table import ReadLog
from balassa.ingest.inference.column_roles import MissingColumnsError
from balassa.ingest.inference.spec_summary import summarize_spec
from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.containers import Source
from balassa.ingest.sources.source_table import SourceTable, join_title
from balassa.ingest.tidy import LoadReport, SourceFile


@dataclass
class TableSelection[Spec]:
    """A spec for each data table. `companions` come with the data, such as lists of codes."""

    sources: Sequence[Source]
    specs: list[Spec] = field(default_factory=list)
    publishers: list[Publisher] = field(default_factory=list)
    companions: list[SourceTable] = field(default_factory=list)
    skipped: list[SourceTable] = field(default_factory=list)

    def create_report(self, log: ReadLog) -> LoadReport:
        notices = [*log.notices]
        if names := format_list(table.name for table in self.skipped):
            notices.append(f"Not read, because the columns are of another kind: {names}.")
        if names := format_list(file.name for each in self.sources for file in each.empty_files):
            notices.append(f"Not read, because they hold no table: {names}.")
        return LoadReport(
            files=[SourceFile(source.name, source.checksum.result()) for source in self.sources],
            layout=" + ".join(dict.fromkeys(each.description for each in self.publishers)),
            default_name=self.publishers[0].name or self.sources[0].stem,
            rows_read=log.rows_read,
            excluded_row_counts=+log.excluded_row_counts,
            exclusions=list(dict.fromkeys(log.exclusions)),
            notices=list(dict.fromkeys(notices)),
            specs={
                spec.table.name: [*summarize_spec(spec, item)] for spec, item in log.descriptions
            },
        )


def select_tables[Spec](
    sources: Sequence[Source],
    table_name: str | None,
    publishers: Sequence[Publisher],
    infer_spec: Callable[[SourceTable, Publisher, Source], Spec],
    is_companion: Callable[[SourceTable], bool] = lambda table: False,
) -> TableSelection[Spec]:
    """Return the tables that `table_name` selects. The last of `publishers` is the default."""
    selected: set[SourceTable] = set()
    for source in sources:
        selected.update(_filter_tables(source, table_name, is_only=len(sources) == 1))
    matches: dict[SourceTable, Publisher] = {}
    for publisher in reversed(publishers):  # The first that matches stands.
        matches |= dict.fromkeys(filter(publisher.matches_table, selected), publisher)
    tests = [is_companion, *(publisher.is_companion for publisher in {*matches.values()})]
    selection: TableSelection[Spec] = TableSelection(sources)
    for source in sources:
        has_publisher = any(table in matches for table in source.tables)
        errors, spec_count = [], len(selection.specs)
        for table in source.tables:
            if table not in matches and any(test(table) for test in tests):
                selection.companions.append(table)
            elif table in selected and table not in matches and has_publisher:
                selection.skipped.append(table)
            elif table in selected:
                try:
                    publisher = matches.get(table, publishers[-1])
                    selection.specs.append(infer_spec(table, publisher, source))
                    selection.publishers.append(publisher)
                except MissingColumnsError as error:
                    errors.append(error)
                    selection.skipped.append(table)
        rows = [row for table in selection.skipped if table.sheet for row in table.head]
        if rows and not has_publisher:
            notes = [join_title([row]) for row in rows]
            for table in source.tables:
                table.descriptions = list(dict.fromkeys([*table.descriptions, *notes]))
        if errors and (has_publisher or len(selection.specs) == spec_count):
            raise max(errors, key=lambda error: bool(error.cures))
    if not selection.specs:
        raise RefusedError(
            f"{sources[0].name} lists codes and names, and holds no values. "
            "Load it together with the data, or with `load products`.",
            code="no_value_table",
        )
    return selection


def _filter_tables(source: Source, name: str | None, *, is_only: bool) -> list[SourceTable]:
    """Return the tables called `name`, or by default all but metadata, which may repeat data."""

    def is_selected(table: SourceTable) -> bool:
        names = [text.casefold() for text in (table.sheet, table.file.file_name, table.file.stem)]
        return name.casefold() in names if name else "metadata" not in " ".join(names)

    tables = list(filter(is_selected, source.tables))
    if name and not tables and (len(source.tables) > 1 or is_only):
        parts = [table.part for table in source.tables]
        raise RefusedError(
            f"{source.name} has no table {name!r}. It has {format_list(parts, 30) or 'only one'}.",
            [Suggestion({"table": part or None}) for part in parts],
            code="table_not_found",
        )
    return tables or source.tables
