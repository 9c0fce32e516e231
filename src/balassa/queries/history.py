"""The `history` command: a warehouse's loads and versions."""

from balassa.config.command_options import HistoryOptions
from balassa.core.database import Row, read_sql
from balassa.datasets import lineage, settings_repository
from balassa.queries.result import Result
from balassa.storage.backends import Storage
lazy from balassa.queries.replication import generate_script


def read_history(storage: Storage, options: HistoryOptions) -> Result:
    """Return tables of the loads and versions. `rows` has all columns of the versions."""
    dataset, series = options.dataset, options.series
    with storage.open_reader(with_comments=False) as database:
        settings_repository.validate_owner_names(database, dataset, series)
        if options.script:
            return generate_script(database, dataset, series)
        datasets = sorted(lineage.collect_dependencies(database, dataset)) if dataset else None
        loads = database.fetch_rows(read_sql("load_history"), datasets=datasets, series=series)
        versions = database.fetch_rows(
            read_sql("version_history"), dataset=dataset, series=series, year=options.year
        )
    summaries: list[Row] = [version.pop("summary") for version in versions]
    tables = {"Loads:": loads, "Versions (the relation versions has their settings):": summaries}
    return Result(tables=tables, rows=versions)
