"""Summaries of loads, builds and exclusions. A write reads its summary before it commits."""

from collections import defaultdict
from collections.abc import Iterable

from balassa.config.settings import Settings
from balassa.core.database import Database, Row, read_sql
from balassa.core.formatting import format_count, format_list, format_year_ranges
from balassa.core.shell import format_command
from balassa.measures.orientation_notices import describe_orientation
from balassa.queries.result import Result
lazy from balassa.datasets.dataset_notices import list_write_notices
lazy from balassa.datasets.loads.loader import LoadOutcome
lazy from balassa.ingest.tidy import LoadReport
lazy from balassa.measures.registry import load_measures

_MAX_REASONS = 8


def summarize_load(database: Database, outcome: LoadOutcome, version_ids: list[int]) -> Result:
    """Return the summary of a load, and of the versions `version_ids` that it built."""
    report, name = outcome.report, outcome.target.name
    sources = format_list((file.source for file in report.files), 3)
    lines = [
        f"Load {outcome.load_id}: {sources} ({report.layout}) into {name!r}.",
        *describe_row_counts(report),
        *_describe_excluded_years(database, outcome),
    ]
    if database.fetch_value(read_sql("is_duplicate_load"), load_id=outcome.load_id):
        prefix = "No row changed" if version_ids else "Nothing changed"
        lines.append(f"{prefix}: {name!r} already had these rows.")
    result = Result(lines, outcome.list_notices(database), load_id=outcome.load_id)
    return add_build_summary(result, database, version_ids)


def describe_row_counts(report: LoadReport) -> list[str]:
    excluded_counts = +report.excluded_row_counts
    return [
        f"Read {format_count(report.rows_read, 'row')}: kept {report.rows_kept:,}, "
        f"left out {excluded_counts.total():,}.",
        *(f"  {count:>10,}  {reason}" for reason, count in excluded_counts.most_common()),
    ]


def add_build_summary(result: Result, database: Database, version_ids: list[int]) -> Result:
    """Return `result`, extended by the outcomes, notices and headline tables of `version_ids`."""
    versions = database.fetch_rows(
        "from _store.versions where version_id in $ids order by dataset, series, year, version_id",
        ids=version_ids,
    )
    solved = [row for row in versions if not row["outcome"]]
    result.lines += [f"Built {line}." for line in _describe_results(solved)]
    result.lines += describe_failures(row for row in versions if row["outcome"])
    result.notices += list_write_notices(database, versions, result.load_id)
    datasets = (row["dataset"] for row in versions if row["result"] == "complexity")
    for dataset in dict.fromkeys(datasets):
        add_orientation_notices(result, database, dataset)
    for measure in load_measures().values():
        if measure_versions := [row for row in solved if row["result"] == measure.name]:
            result.notices += measure.list_notices(database, measure_versions)
            result.tables |= measure.read_headlines(database, measure_versions)
    result.notices += describe_stale_results(database)
    for dataset, series in dict.fromkeys((row["dataset"], row["series"]) for row in versions):
        if not (dataset and series):
            result.lines += describe_exclusions(database, dataset, series)
    return result


def add_orientation_notices(result: Result, database: Database, dataset: str) -> None:
    notices, suggestions = describe_orientation(database, dataset)
    result.notices += notices
    result.suggestions += suggestions


def _describe_results(versions: Iterable[Row]) -> list[str]:
    """Return one phrase for each group of results with the same owner, years and outcome."""
    years_by_result: dict[tuple[str, str, str | None], list[int]] = defaultdict(list)
    for row in versions:
        owner = " with ".join(repr(name) for name in (row["dataset"], row["series"]) if name)
        if row["method"]:
            owner += f" ({row['method']}, {row['distance']})"
        window = range(row["first_year"] or row["year"], row["year"] + 1)
        years_by_result[row["result"], owner, row.get("outcome")] += window
    titles_by_group = defaultdict(list)
    for key in sorted(years_by_result, key=lambda key: key[:2]):
        name, owner, outcome = key
        years = format_year_ranges(years_by_result[key])
        titles_by_group[owner, years, outcome].append(load_measures()[name].title)
    return [
        f"{', '.join(titles)} of {owner}, {years}" + (f": {outcome}" if outcome else "")
        for (owner, years, outcome), titles in titles_by_group.items()
    ]


def describe_settings(settings: Settings) -> str:
    """Return the non-default `settings` as CLI arguments, with long values truncated."""
    arguments = settings.to_cli_arguments()
    truncated = [text if len(text) <= 80 else f"{text[:60]}..." for text in arguments]
    return f"Settings: {format_command(truncated) or 'the defaults'}"


def describe_failures(versions: Iterable[Row]) -> list[str]:
    return [f"No result for {line}" for line in _describe_results(versions)]


def describe_stale_results(database: Database) -> list[str]:
    lines = _describe_results(database.fetch_rows("from out_of_date"))
    return [f"Out of date until `balassa build`: {line}." for line in lines]


def describe_exclusions(
    database: Database, dataset: str | None = None, series: str | None = None
) -> list[str]:
    """Return a heading and one line per exclusion reason, or no lines if nothing is excluded."""
    rows = database.fetch_rows(read_sql("exclusion_counts"), dataset=dataset, series=series)
    lines = [f"Excluded from {dataset or series!r} (the relation exclusions has each):"]
    for row in rows[:_MAX_REASONS]:
        noun = "location" if row["location_count"] else "product"
        years = f" in {format_year_ranges(row['years'])}" if row["years"] else ""
        lines.append(f"  {format_count(row[f'{noun}_count'], noun)}{years}: {row['reason']}")
    if len(rows) > _MAX_REASONS:
        lines.append(f"  and {format_count(len(rows) - _MAX_REASONS, 'more reason')}")
    return lines if rows else []


def _describe_excluded_years(database: Database, outcome: LoadOutcome) -> list[str]:
    """Return one line per reason for the years of which a load stored no row."""
    sql = "select distinct year from _store.observations where load_id = $load_id"
    stored_years = set(database.fetch_column(sql, load_id=outcome.load_id))
    years_by_reason = defaultdict(set)
    for exclusion in outcome.report.exclusions:
        if exclusion.year is not None and exclusion.year not in stored_years:
            years_by_reason[exclusion.reason].add(exclusion.year)
    return [
        f"Nothing is loaded for {format_year_ranges(years)}: {reason}."
        for reason, years in years_by_reason.items()
    ]
