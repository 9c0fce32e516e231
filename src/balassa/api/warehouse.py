"""`balassa.Warehouse`. Imports are lazy, so each method loads only the libraries that it uses."""

# Otherwise `inspect.signature` would evaluate the annotations, and so resolve their lazy imports.
from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy import plotly.graph_objects as go

from balassa.api.decorators import wrap_command
from balassa.config import command_options as config
from balassa.core.database import Database
from balassa.core.engine import ResourceLimits
from balassa.queries.result import Result
from balassa.storage.backends import open_storage
lazy from balassa.api import outputs, writes
lazy from balassa.api.demo import run_demo
lazy from balassa.api.fetch import fetch_releases
lazy from balassa.explorer.server import Explorer
lazy from balassa.measures.builder import build_results
lazy from balassa.queries import lookups, user_queries
lazy from balassa.queries.diff import read_diff
lazy from balassa.queries.history import read_history
lazy from balassa.queries.status import read_status


class Warehouse:
    """A warehouse in the file `path`, or in memory if `path` is None. The first load creates it.

    Every command is a method, and every option a keyword with underscores. A call that raises
    `RefusedError` leaves the warehouse unchanged. No connection stays open between calls.
    """

    # The year assigned to a trade table that has none. If None, such a table is refused.
    _assumed_year: int | None = None

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        memory: str | None = None,
    ) -> None:
        self.path = None if path is None else Path(path).expanduser()
        limits = config.ResourceOptions.parse_keywords({"threads": threads, "memory": memory})
        self._storage = open_storage(self.path, ResourceLimits(**vars(limits)), _refresh_tables)

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})" if self.path else "Warehouse() in memory"

    @wrap_command
    def load_trade(self, sources: object, *more: object, **options: Any) -> Result:
        """Load exports, or any table of locations by activities.

        A source is a path, a URL, or a pandas, Polars or Arrow table, or a list of those.
        """
        return self._load_sources("trade", options, sources, *more)

    @wrap_command
    def load_gdp(self, sources: object, *more: object, **options: Any) -> Result:
        """Load GDP per capita."""
        return self._load_sources("gdp", options, sources, *more)

    @wrap_command
    def load_population(self, sources: object, *more: object, **options: Any) -> Result:
        """Load population, for the weighted Gini, --presence rpop and --min-population."""
        return self._load_sources("population", options, sources, *more)

    @wrap_command
    def load_products(self, sources: object, *more: object, **options: Any) -> Result:
        """Load product names and sectors."""
        return self._load_sources("products", options, sources, *more)

    def _load_sources(self, kind: str, options: dict[str, Any], *sources: object) -> Result:
        flattened = _flatten_arguments(sources)
        return writes.load_sources(self._storage, kind, flattened, options, self._assumed_year)

    @wrap_command
    def fetch(self, *names: str | Sequence[str], **options: Any) -> Result:
        """Download and load publishers' current releases. With no name, list them.

        A release replaces the one fetched before it, and an unchanged one is not loaded again.
        """
        parsed = config.FetchOptions.parse_keywords(options)
        return fetch_releases(self._storage, _flatten_arguments(names), parsed)

    @wrap_command
    def derive(self, name: str, **options: Any) -> Result:
        """Create a dataset over another's rows, with its own settings and versions.

        It starts from its parent's settings, stores no copy of the rows, and is rebuilt with them.
        """
        return writes.derive_dataset(self._storage, name, options)

    @wrap_command
    def build(self, **options: Any) -> Result:
        """Change settings, and solve the results that are out of date."""
        return writes.build_results(self._storage, options)

    @wrap_command
    def alias(self, label: str | None = None, country: str | None = None, **options: Any) -> Result:
        """Map an unknown label to a country, or mark it as an aggregate or a location.

        It applies to existing and later loads. With no arguments, it lists the aliases.
        """
        parsed = config.AliasOptions.parse_keywords(options)
        if label or country or parsed.aggregate or parsed.remove:
            return writes.set_alias(self._storage, label, country, parsed)
        return lookups.list_aliases(self._storage)

    @wrap_command
    def drop(self, **options: Any) -> Result:
        """Remove a dataset, a series, a load or old versions, and reclaim the disk space."""
        return writes.drop_data(self._storage, config.DropOptions.parse_keywords(options))

    def describe_drop(self, **options: Any) -> str:
        """Return a description of what `drop` would remove with these options."""
        return writes.describe_drop(self._storage, config.DropOptions.parse_keywords(options))

    @wrap_command
    def demo(self) -> Result:
        """Load real exports of 2019 and GDP, with no download, and show the results.

        It writes a report beside the warehouse, and refuses a warehouse that holds your own data.
        """
        return run_demo(self._storage)

    @wrap_command
    def status(self) -> Result:
        """Show what is loaded, what is out of date, and what was excluded."""
        return read_status(self._storage)

    @wrap_command
    def history(self, **options: Any) -> Result:
        """List the loads and the versions of each result."""
        return read_history(self._storage, config.HistoryOptions.parse_keywords(options))

    @wrap_command
    def diff(self, **options: Any) -> Result:
        """Compare two versions, years or datasets by location, largest change first.

        For a dataset, it compares ECI and rank. For a series, it compares clusters between two
        versions of the default clustering, or GDP and rank between two years. With a location, it
        decomposes that location's change in ECI, and lists the products gained and lost.
        """
        return read_diff(self._storage, config.DiffOptions.parse_keywords(options))

    @wrap_command
    def export(self, *relations: str | Sequence[str], **options: Any) -> Result:
        """Write relations as CSV, Parquet, Stata files or one xlsx workbook.

        With no relations, it writes the main results and their sources. In a directory, a Parquet
        relation of over a million rows is partitioned by year.
        """
        parsed = config.ExportOptions.parse_keywords(options)
        return outputs.export_relations(self._storage, _flatten_arguments(relations), parsed)

    @wrap_command
    def report(self, **options: Any) -> Result:
        """Write one HTML page of charts that opens offline."""
        return outputs.write_report(self._storage, config.ReportOptions.parse_keywords(options))

    @wrap_command
    def explore(self, **options: Any) -> Explorer:
        """Browse the warehouse, on a read-only site that only this machine can reach.

        It does not block. The result has `url`, `stop()`, and `wait()` to block until Ctrl-C.
        """
        return Explorer(self._storage, config.ExploreOptions.parse_keywords(options))

    @wrap_command
    def figure(self, name: str, **options: Any) -> go.Figure:
        """Return the report's chart `name` as a Plotly figure. An unknown name lists the charts."""
        parsed = config.ChartOptions.parse_keywords(options)
        return outputs.build_figure(self._storage, name, parsed)

    def table(self, relation: str, /, **filters: Any) -> pd.DataFrame:
        """Return the rows of `relation`, ordered by its key.

        Each keyword names a column, and the value or the list or range of values to keep. `years`
        takes a range such as "2015:2020". `attrs["notices"]` reports out-of-date results.
        """
        return user_queries.read_relation(self._storage, relation, filters)

    def query(self, sql: str, /, **parameters: Any) -> pd.DataFrame:
        """Run `sql` read-only. Each keyword binds the `$parameter` of the same name."""
        return user_queries.run_query(self._storage, sql, parameters)

    def stream(
        self, sql: str, /, **parameters: Any
    ) -> AbstractContextManager[user_queries.RowStream]:
        """Like `query`, for large results: yields the notices, column names and a row iterator."""
        return user_queries.stream_query(self._storage, sql, parameters)


def _flatten_arguments(arguments: Sequence[Any]) -> list[Any]:
    """Return `arguments` with each list or tuple replaced by its elements."""
    groups = (item if isinstance(item, list | tuple) else [item] for item in arguments)
    return [element for group in groups for element in group]


def _refresh_tables(database: Database) -> None:
    """Refresh the tables derived from the loaded rows, without solving any result."""
    build_results(database, None)
