"""The `diff` command, and its comparisons of two versions or two years of one owner."""

from balassa.config.command_options import DiffOptions
from balassa.config.settings import DatasetSettings, SeriesSettings
from balassa.core.database import Database, Row, read_sql
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_year_ranges
from balassa.datasets.settings_repository import read_all_settings, resolve_owner
from balassa.queries.result import Result
from balassa.queries.summaries import describe_stale_results
from balassa.storage.backends import Storage
lazy from balassa.queries.dataset_diff import compare_datasets
lazy from balassa.queries.eci_decomposition import decompose_eci_change

type Pair = tuple[int, int]
# The label "A to B", and one row per location that changed.
type Comparison = tuple[str, list[Row]]


def read_diff(storage: Storage, options: DiffOptions) -> Result:
    with storage.open_reader(with_comments=False) as database:
        if options.against:
            return compare_datasets(database, options.against, str(options.dataset), options.year)
        has_datasets = bool(read_all_settings(database, DatasetSettings))
        is_trade = options.dataset or options.location or (has_datasets and not options.series)
        settings_type = DatasetSettings if is_trade else SeriesSettings
        _, name = resolve_owner(database, [settings_type], options.dataset or options.series)
        if options.location and options.years:
            return decompose_eci_change(database, name, options.location, options.years)
        if is_trade:
            label, rows = _compare_eci(database, name, options)
        elif options.years:
            label, rows = _compare_gdp(database, name, options.years)
        else:
            label, rows = _compare_clusters(database, name, options)
        notices = describe_stale_results(database)
    if not rows:
        notices.append(f"No location moved from {label}.")
    return Result(notices=notices, tables={f"{name!r}, from {label}:": rows}, rows=rows)


def _compare_eci(database: Database, dataset: str, options: DiffOptions) -> Comparison:
    versions = database.fetch_rows(
        """select version_id, year, version, is_current from _store.versions
        where result = 'complexity' and dataset = $dataset order by year, version""",
        dataset=dataset,
    )
    if options.years:
        by_year = {row["year"]: row for row in versions if row["is_current"]}
        pair = _select_pair(by_year, options.years, "result for")
    else:
        pair = _select_version_pair(versions, options.year, options.versions)
    return _compare_versions(database, "eci_diff", pair, "{year} version {version}")


def _compare_gdp(database: Database, series: str, years: Pair) -> Comparison:
    sql = "select year from _store.gdp_years where series = $series"
    loaded_years = database.fetch_column(sql, series=series)
    for year in years:
        if year not in loaded_years:
            raise RefusedError(
                f"{series!r} has no values in {year}. It has {format_year_ranges(loaded_years)}.",
                code="year_not_found",
            )
    before, after = years
    rows = database.fetch_rows(read_sql("gdp_diff"), series=series, before=before, after=after)
    return f"{before} to {after}, ranked among the locations in both", rows


def _compare_clusters(database: Database, series: str, options: DiffOptions) -> Comparison:
    versions = database.fetch_rows(
        """from _store.default_versions where series = $series and ($year is null or year = $year)
        order by is_current and is_default, version_id""",
        series=series,
        year=options.year,
    )
    # A new year shifts the window and restarts its version numbers, so the default pair can
    # span two windows.
    pair = versions[-2:]
    if options.versions or len(pair) < 2:
        latest = [row for row in versions if row["first_year"] == versions[-1]["first_year"]]
        year = versions[-1]["year"] if versions else options.year
        pair = _select_version_pair(latest, year, options.versions)
    return _compare_versions(
        database, "cluster_diff", pair, "{first_year}-{year} version {version}"
    )


def _compare_versions(database: Database, step: str, pair: list[Row], template: str) -> Comparison:
    """Run the SQL `step` on a `pair` of versions. `template` formats each version's label."""
    before, after = (row["version_id"] for row in pair)
    label = " to ".join(template.format(**row) for row in pair)
    return label, database.fetch_rows(read_sql(step), before=before, after=after)


def _select_version_pair(versions: list[Row], year: int | None, numbers: Pair | None) -> list[Row]:
    """Return the versions `numbers` of `year`: by default, the last two of the latest with two."""
    year = year or max((row["year"] for row in versions if row["version"] > 1), default=None)
    by_number = {row["version"]: row for row in versions if row["year"] == year}
    if len(by_number) < 2:
        raise RefusedError(
            f"There are no two versions of {year or 'any year'} to compare. "
            "--years A:B compares two years.",
            code="too_few_versions",
        )
    before, after = numbers or list(by_number)[-2:]
    return _select_pair(by_number, (before, after), f"{year} version")


def _select_pair(versions: dict[int, Row], keys: Pair, noun: str) -> list[Row]:
    """Return the `versions` at `keys`. `noun` precedes a missing key in the error message."""
    for key in keys:
        if key not in versions:
            message = f"There is no {noun} {key}. `balassa history` lists the versions."
            raise RefusedError(message, code="unknown_version")
    return [versions[key] for key in keys]
