"""The `status` command: loaded data, exclusions, and failed or out-of-date results."""

from balassa.config.settings import DatasetSettings, SeriesSettings
from balassa.core.database import Database, Row, read_sql
from balassa.core.formatting import format_count, format_list, format_year_ranges
from balassa.datasets import dataset_notices, settings_repository
from balassa.queries import lookups, summaries
from balassa.queries.result import Result
from balassa.storage.backends import Storage


def read_status(storage: Storage) -> Result:
    with storage.open_reader(with_comments=False) as database:
        path = storage.path
        lines = [f"{path} ({path.stat().st_size / 1e6:,.1f} MB)" if path else "In memory"]
        for coverage in database.fetch_rows(read_sql("owner_coverage")):
            lines += ["", *_describe_owner(database, coverage)]
        sql = "from _store.versions where is_current and outcome is not null"
        failures = database.fetch_rows(sql)
        lines += ["", *summaries.describe_failures(failures)]
        lines += summaries.describe_stale_results(database) or ["All results are up to date."]
        result = Result(lines)
        for dataset in sorted({row["dataset"] for row in failures if row["dataset"]}):
            summaries.add_orientation_notices(result, database, dataset)
        return result


def _describe_owner(database: Database, coverage: Row) -> list[str]:
    """Return the section for one row of `owner_coverage`: a dataset, series or the population."""
    kind, name, years = coverage["kind"], coverage["name"], coverage["years"] or []
    extent = "every row is left out"
    if location_count := coverage["location_count"]:
        extent = f"{format_count(location_count, 'location')}, {format_year_ranges(years)}"
    if kind == "population":
        return [f"Population: {extent}"]
    settings_type = DatasetSettings if kind == "trade" else SeriesSettings
    settings = settings_repository.require_settings(database, settings_type, name)
    loads = lookups.list_active_loads(database, kind, name)
    content = loads[-1]["measure"] if loads else None
    details = [f"Load {load['load_id']}: {load['source']}" for load in loads]
    if isinstance(settings, DatasetSettings):
        dataset = lookups.read_dataset(database, name)
        fields = (dataset[column] for column in ("classification", "unit", "measure"))
        content = ", ".join(filter(None, fields))
        details += [f"Derived from {settings.source!r}."] if settings.source else []
        details += dataset_notices.list_dataset_notices(database, name, years)
    details.append(summaries.describe_settings(settings))
    if coverage["has_countries"] and coverage["other_locations"]:
        details.append(f"Not known as countries: {format_list(coverage['other_locations'], 20)}")
    details += summaries.describe_exclusions(database, **{settings.owner: name})
    heading = f"{settings.owner.capitalize()} {name!r}: {extent}. {content or ''}".rstrip()
    return [heading, *(f"  {line}" for line in details)]
