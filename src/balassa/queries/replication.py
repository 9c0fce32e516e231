"""The script of commands that rebuilds a warehouse's current results from their sources."""

import json
from collections.abc import Iterator
from dataclasses import replace

from balassa.config.command_options import DeriveOptions
from balassa.config.settings import SeriesSettings
from balassa.core.database import Database, Row, read_sql
from balassa.core.shell import format_command
from balassa.core.version import __version__
from balassa.datasets import lineage, settings_repository
from balassa.io.urls import REDACTED, is_redacted
from balassa.queries.demo import DEMO_FILES
from balassa.queries.result import Result
from balassa.queries.summaries import describe_stale_results


def generate_script(database: Database, dataset: str | None, series: str | None) -> Result:
    """Return the script for `dataset` and `series`, or for everything if both are None."""
    datasets = lineage.read_sorted_datasets(database)
    is_filtered = bool(dataset or series)
    if is_filtered:
        required = lineage.collect_dependencies(database, dataset) if dataset else set()
        datasets = {name: settings for name, settings in datasets.items() if name in required}
    loads = database.fetch_rows(
        read_sql("replicated_loads"), is_filtered=is_filtered, datasets=[*datasets], series=series
    )
    lines = [f"# Rebuilds the current results with Balassa {__version__}, in a new warehouse."]
    lines += _generate_demo_commands(loads)
    # Aliases precede the loads, whose settings may name them.
    lines += [
        _format_command("alias", "--", alias["label"], alias["location"])
        if alias["location"]
        else _format_command(
            "alias", "--keep" if alias["is_kept"] else "--aggregate", "--", alias["label"]
        )
        for alias in database.fetch_rows("from _store.aliases order by label")
    ]
    for load in loads:
        if not load["is_demo"]:
            lines += _generate_load_commands(database, load)
    lines += [_format_dataset_command(name, datasets) for name in datasets]
    for name in dict.fromkeys(load["series"] for load in loads if load["series"]):
        lines += _generate_series_commands(database, name)
    return Result(lines, describe_stale_results(database))


def _generate_demo_commands(loads: list[Row]) -> Iterator[str]:
    """Yield `demo` if `loads` needs it, then a `drop` for each demo file that is not in `loads`."""
    if kinds := {load["kind"] for load in loads if load["is_demo"]}:
        yield _format_command("demo")
        for load_id, kind in enumerate(DEMO_FILES, 1):
            if kind not in kinds:
                yield _format_command("drop", "--load", load_id, "--yes")


def _generate_load_commands(database: Database, load: Row) -> Iterator[str]:
    """Yield the command that repeats `load`, after a comment for each input that it lacks."""
    prefix, sources = f"# Load {load['load_id']}", load["sources"]
    if load["options"] is None:
        yield f"{prefix} is older than the record of options. Add any that it had."
    if any(source == "-" or source.startswith("<") for source in sources):
        yield f"{prefix} came from no file. Supply the same rows in its place."
    if any(map(is_redacted, sources)):
        yield (
            f"{prefix} needs the full address, or the downloaded file, "
            f"in place of the one with {REDACTED}."
        )
    arguments = [f"./{name}" if name.startswith("-") and name != "-" else name for name in sources]
    for owner in ("dataset", "series"):
        arguments += [f"--{owner}", load[owner]] if load[owner] else []
    arguments += json.loads(load["options"] or "[]")
    if load["kind"] == "gdp":
        # A file that does not mark its projections loads only with --last-year.
        last_year = _read_explicit_settings(database, load["series"]).last_year
        arguments += SeriesSettings(last_year=last_year).to_cli_arguments()
    arguments += [] if load["kind"] == "products" else ["--no-build"]
    for checksum in load["checksums"]:
        arguments += ["--checksum", checksum]
    yield _format_command("load", load["kind"], *arguments)


def _format_dataset_command(name: str, datasets: lineage.SettingsByDataset) -> str:
    """Return the `build` or `derive` command that applies the settings of the dataset `name`."""
    settings = datasets[name]
    if not settings.source:
        return _format_command("build", "--dataset", name, *settings.to_cli_arguments())
    options = DeriveOptions(source=settings.source, digits=settings.digits).to_cli_arguments()
    options += settings.to_cli_arguments(datasets[settings.source])
    arguments = [*options, "--", name] if name.startswith("-") else [name, *options]
    return _format_command("derive", *arguments)


def _generate_series_commands(database: Database, series: str) -> Iterator[str]:
    """Yield the `build` commands for the settings and the added clusterings of `series`."""
    prefix = ("build", "--series", series)
    yield _format_command(*prefix, *_read_explicit_settings(database, series).to_cli_arguments())
    sql = "from _store.clustering_requests where series = $series order by all"
    for request in database.fetch_rows(sql, series=series):
        options = ["--method", request["method"], "--distance", request["distance"]]
        if request["first_year"]:
            options += ["--years", f"{request['first_year']}:{request['last_year']}"]
        yield _format_command(*prefix, *options)


def _read_explicit_settings(database: Database, series: str) -> SeriesSettings:
    """Return the settings of `series`, without a `last_year` that was inferred from its files."""
    settings = settings_repository.require_settings(database, SeriesSettings, series)
    return settings if settings.is_last_year_chosen else replace(settings, last_year=None)


def _format_command(*arguments: object) -> str:
    return format_command(["balassa", *arguments])
