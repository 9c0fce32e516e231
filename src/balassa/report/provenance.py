"""A page's warnings, sources, versions and settings."""

import json
from pathlib import PureWindowsPath

from balassa.config.list_types import ensure_list
from balassa.core.database import Row, read_sql
from balassa.core.formatting import format_list, format_year_ranges
from balassa.report.chart import Chart
from balassa.report.scope import Scope

# Matches the results that the charts use. One with a dataset and a series must match both.
_RESULT_FILTER = """(dataset is null or dataset = $dataset) and (series is null or series = $series)
    and (method is null
        or (method, distance) in (select (default_method, default_distance) from series))"""
_KIND_LABELS = {"trade": "exports", "gdp": "GDP", "population": "population"}
_CONTENT_COLUMNS = ("layout", "classification", "unit", "measure")


def is_demo(scope: Scope) -> bool:
    return all(load["is_demo"] for load in _fetch_loads(scope) if load["kind"] != "population")


def list_warnings(scope: Scope) -> list[str]:
    warnings = []
    if demo_loads := [load for load in _fetch_loads(scope) if load["is_demo"]]:
        sources = format_list(
            f"{_KIND_LABELS[load['kind']]} from the {load['source']}" for load in demo_loads
        )
        warnings.append(f"The demo's figures are not the latest: {sources}.")
    stale_rows = scope.fetch_rows(
        f"""select replace(result, '_', ' ') as result, list(year) as years from out_of_date
        where {_RESULT_FILTER} group by all order by all"""
    )
    if results := [f"{row['result']} for {format_year_ranges(row['years'])}" for row in stale_rows]:
        warnings.append(
            f"Out of date: {'; '.join(results)}. These results do not reflect the data or settings "
            "now loaded. Run `balassa build`, then make this page again."
        )
    return [*warnings, *scope.notes.values()]


def format_source_line(scope: Scope, chart: Chart) -> str:
    """Name the dataset and the series that `chart`'s SQL reads, and their source files."""
    loads = [load for load in _fetch_loads(scope) if load["kind"] != "products"]
    sources = []
    for kind, name in (("dataset", scope.dataset), ("series", scope.series)):
        if name and chart.table and f"{kind} = " in chart.table.sql:
            files = dict.fromkeys(_format_file_names(load) for load in loads if load[kind])
            sources.append(f"{kind} “{name}” ({format_list(files, 3)})")
    return f"Source: {' and '.join(sources)}. Computed with Balassa."


def _fetch_loads(scope: Scope) -> list[Row]:
    return scope.fetch_rows(read_sql("page_loads"))


def _format_file_names(load: Row) -> str:
    """Omit directories and query strings, which are private. Windows paths accept both slashes."""
    sources = load["source"].split("; ")
    return ", ".join(PureWindowsPath(source.split("?")[0]).name for source in sources)


def list_other_options(scope: Scope) -> list[str]:
    """Return the options that select the warehouse's other datasets and series."""
    rows = scope.fetch_rows(
        """select '--dataset ' || dataset as option from datasets
        where dataset is distinct from $dataset union all
        select '--series ' || series from series where series is distinct from $series
        order by all"""
    )
    return [row["option"] for row in rows]


def format_series_settings(scope: Scope) -> str:
    """Describe the settings that affect only the GDP views, and so belong to no version."""
    if not (series := scope.series_info):
        return ""
    last_year = series["projections_after"] or "any"
    return f"GDP settings: former states: {series['former_states']}; last year: {last_year}."


def tabulate_sources(scope: Scope) -> list[Row]:
    return [
        {
            "Load": load["load_id"],
            "Data": " ".join(filter(None, (load["kind"], load["dataset"], load["series"]))),
            "File": _format_file_names(load),
            "Content": ", ".join(load[column] for column in _CONTENT_COLUMNS if load[column]),
            "Loaded (UTC)": f"{load['loaded_at']:%Y-%m-%d %H:%M}",
            "SHA-256 begins": ", ".join(checksum[:12] for checksum in load["checksum"].split("; ")),
        }
        for load in _fetch_loads(scope)
    ]


def tabulate_versions(scope: Scope) -> list[Row]:
    rows = scope.fetch_rows(
        f"""select concat_ws(', ', result, method, distance) as result,
            first_year, version, settings, outcome, list(year) as years
        from versions where is_current and {_RESULT_FILTER} group by all order by all"""
    )
    return [
        {
            "Result": row["result"].replace("_", " "),
            "Years": (f"{row['first_year']}-" if row["first_year"] else "")
            + format_year_ranges(row["years"]),
            "Version": row["version"],
            "Settings": ", ".join(
                f"{name.replace('_', ' ')}: {format_list(ensure_list(value))}"
                for name, value in json.loads(row["settings"]).items()
                if value is not None
            ),
            "Outcome": row["outcome"],
        }
        for row in rows
    ]
