"""Notices about a dataset's conversion, coverage, reference and lists."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database, Row, read_sql
from balassa.core.formatting import format_list, format_year_ranges
from balassa.datasets.products.revision_codes import split_revision_prefix
from balassa.datasets.setting_overrides import list_override_notices
from balassa.datasets.settings_repository import require_settings
from balassa.reference import concordances
from balassa.reference.classifications import Classification
lazy from balassa.datasets.refresh.reference_world import summarize_unmatched_products

_OUTCOME_DESCRIPTIONS = {
    concordances.SPLIT: "was split by weight",
    concordances.SPLIT_EQUALLY: "was split equally, as HS22 has no weights",
    concordances.UNLINKED: "has no link, and became unclassified",
}


def list_write_notices(database: Database, versions: list[Row], load_id: int | None) -> list[str]:
    """Return the notices for the years of the new `versions` and of the load `load_id`."""
    query = """select distinct dataset, year from _store.baskets
        join _store.datasets using (dataset) where load_id = $load_id and origin is null"""
    rows = database.fetch_rows(query, load_id=load_id)
    rows += [version for version in versions if version["result"] == "complexity"]
    years_by_dataset = defaultdict(set)
    for row in rows:
        years_by_dataset[row["dataset"]].add(row["year"])
    return [
        notice
        for name, years in years_by_dataset.items()
        for notice in list_dataset_notices(database, name, sorted(years))
    ]


def list_dataset_notices(database: Database, name: str, years: list[int]) -> list[str]:
    settings = require_settings(database, DatasetSettings, name)
    return [
        *_describe_conversion(database, name, years),
        *list_override_notices(database, name),
        *_describe_coverage(database, name),
        *_describe_reference(database, name, settings.reference, years),
        *_describe_lists(database, name, settings),
    ]


def list_replaced_list_notices(
    settings: DatasetSettings, parent: DatasetSettings, changes: Collection[str]
) -> list[str]:
    """Return a notice for each list in `changes` that omits members of the `parent`'s list."""
    notices = []
    for field in ("unranked", "without_products", "unclassified"):
        members = {split_revision_prefix(member)[1] for member in getattr(settings, field) or ()}
        inherited = getattr(parent, field) or ()
        lost = [member for member in inherited if split_revision_prefix(member)[1] not in members]
        if members and lost and field in changes:
            notices.append(
                f"{settings.get_options()[field].flag} replaces the list of {settings.source!r}, "
                f"and does not add to it. To keep these, name them too: {format_list(lost)}."
            )
    return notices


def _describe_lists(database: Database, name: str, settings: DatasetSettings) -> Iterator[str]:
    digits = int((settings.unclassified_in or "0").split()[-1])
    if foreign_codes := [
        member
        for member in settings.unclassified or ()
        if split_revision_prefix(member)[0] or (member.isdecimal() and 0 < digits < len(member))
    ]:
        yield (
            f"--unclassified marks a product of {name!r} only where all of it comes from the "
            f"listed codes, since these are not its own: {format_list(foreign_codes)}."
        )
    if locations := {*(settings.ranked or ()), *(settings.unranked or ())}:
        query = "select location from _store.baskets where dataset = $dataset"
        if absent := sorted(locations.difference(database.fetch_column(query, dataset=name))):
            yield f"{name!r} has no values for these in its lists: {format_list(absent, 20)}."


def _describe_reference(
    database: Database, name: str, reference: str | None, years: list[int]
) -> Iterator[str]:
    if not reference:
        return
    share, codes = summarize_unmatched_products(database, name, years)
    text = f"{name!r} is scored against {reference!r}. " + (
        f"Of its value, {_format_share(share)} has no match there, and is left out: {codes}."
        if share
        else "All of its value has a match there."
    )
    query = """select dataset from datasets where dataset in $datasets
        and system is not null and system != 'WTO' and revision is null order by dataset"""
    for dataset in database.fetch_column(query, datasets=[name, reference]):
        text += (
            f" The revision of {dataset!r} is not known, so codes are matched as they stand. Load "
            "it with --classification to have them checked, or converted."
        )
    yield text


def _describe_conversion(database: Database, name: str, years: list[int]) -> Iterator[str]:
    query = "select count(conversion) from _store.product_links where dataset = $dataset"
    if not database.fetch_value(query, dataset=name):
        return
    sources, converted_years, shares = set(), set(), dict.fromkeys(_OUTCOME_DESCRIPTIONS, 0.0)
    for row in database.fetch_rows(read_sql("conversion_shares"), dataset=name, years=years):
        source, target = map(Classification.from_label, row["conversion"].split(" to "))
        if source.revision != target.revision:
            sources.add(source)
            converted_years.update(row["years"])
            if row["outcome"] in shares:
                shares[row["outcome"]] += row["share"]
    if not sources:
        return
    outcomes = "; ".join(
        f"{_format_share(share)} {_OUTCOME_DESCRIPTIONS[outcome]}"
        for outcome, share in shares.items()
        if share or outcome == concordances.SPLIT
    )
    text = (
        f"In {format_year_ranges(converted_years)}, {name!r} is converted from "
        f"{format_list(sorted({source.revision for source in sources}))} to {target.revision}. "
        f"Of its value, {outcomes}."
    )
    if (digits := min(source.digits for source in sources)) < concordances.CONCORDANCE_DIGITS:
        text += (
            f" The weights for {digits} digits are approximate: each code is taken to "
            "be its six-digit codes in equal parts."
        )
    yield text


def _describe_coverage(database: Database, name: str) -> Iterator[str]:
    for row in database.fetch_rows(read_sql("coverage_gaps"), dataset=name):
        state = "lacks large locations" if row["is_complete"] else "is incomplete"
        consequence = (
            "Such a year has RCA and no ranks, unless --incomplete-years rank is set."
            if row["is_skipped"]
            else "RCA and ECI compare only what is loaded."
        )
        yield (
            f"{name!r} {state} in {format_year_ranges(row['years'])}. "
            f"In {max(row['years'])}, {row['reason']}. {consequence}"
        )


def _format_share(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
