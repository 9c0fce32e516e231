"""Selects the dataset, the series and the years that a request leaves unspecified."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from balassa.config.command_options import ChartOptions
from balassa.core.database import Row, read_sql
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, format_year_ranges
from balassa.queries.cache import QueryCache
from balassa.queries.entities import Entity, resolve_locations
from balassa.report.scope import Scope

# Series that cover the dataset's locations come first, then the default series.
_PREFERRED_SERIES = """select series as name from series order by series in (
        select series from location_years where dataset = $dataset and gdp is not null
    ) desc, is_default desc, series"""
_SERIES_COVERAGE = "select series as name, year, location, 2 as priority from gdp"


@dataclass(frozen=True)
class _Candidate:
    """A dataset or a series. Only `all_years` is not restricted to the requested locations."""

    name: str
    all_years: list[int]
    years: list[int]
    default_year: int
    sort_key: tuple[int, bool, int]


@dataclass(frozen=True)
class _Selection:
    """`location_note` and `year_note` are empty if the request was met in that respect."""

    candidates: list[str]
    location_note: str
    name: str | None = None
    year: int | None = None
    years: list[int] = field(default_factory=list)
    year_note: str = ""
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def note(self) -> str:
        substitution = f"{self.year_note} Its charts show {self.year}." if self.year_note else ""
        return f"{self.location_note} {substitution}".strip()


def select_scope(
    cache: QueryCache,
    options: ChartOptions,
    compared: Sequence[Entity] = (),
    *,
    is_strict: bool = True,
) -> Scope:
    """Select the dataset and the series by the requested locations, never by the year.

    If `is_strict`, a request that the selected data cannot serve raises `RefusedError`. Otherwise
    the nearest year is used, and `Scope.notes` records the substitution.
    """
    subjects = resolve_locations(cache, [options.location] if options.location else [])
    locations = subjects or list(compared)
    datasets = cache.fetch_rows(read_sql("preferred_datasets"))
    trade = _select_source(cache, "dataset", datasets, options.dataset, options.year, locations)
    series = cache.fetch_rows(_PREFERRED_SERIES, dataset=trade.name)
    gdp = _select_source(cache, "series", series, options.series, options.year, locations)
    if not trade.candidates and not gdp.candidates:
        message = "The warehouse holds no trade or GDP. Add some with `balassa load`."
        raise RefusedError(message, code="no_data_loaded")
    if is_strict:
        _validate_selections(trade, gdp, options)
    return Scope(
        cache,
        dataset=trade.name,
        year=trade.year,
        series=gdp.name,
        gdp_year=gdp.year,
        years=trade.years,
        gdp_years=gdp.years,
        all_datasets=trade.candidates,
        all_series=gdp.candidates,
        notes={
            kind: note for kind, note in (("dataset", trade.note), ("series", gdp.note)) if note
        },
        location=subjects[0].code if subjects else None,
        location_name=subjects[0].name if subjects else None,
        compared=tuple(compared),
    )


def select_product(scope: Scope, product: Entity, requested_year: int | None) -> Scope:
    """Restrict `scope` to the years in which its dataset has rows for `product`.

    A nested group has none in the years in which it is split into its parts or merged.
    """
    scope = replace(scope, product=product.code, product_name=product.name)
    coverage = scope.fetch_frame(read_sql("product_coverage"))
    years = coverage.year.tolist()
    if not years or scope.year in years:
        return replace(scope, years=years or scope.years)
    default_year = max(coverage.year[coverage.has_pci], default=max(years))
    year = _find_nearest_year(years, requested_year or default_year)
    note = (
        f"The dataset “{scope.dataset}” lists {product.name} only in "
        f"{format_year_ranges(years)}. Its charts show {year}."
    )
    return replace(scope, year=year, years=years, notes=scope.notes | {"dataset": note})


def _validate_selections(trade: _Selection, gdp: _Selection, options: ChartOptions) -> None:
    """A missing year is accepted if the other source has it and no other dataset might be meant."""
    if message := f"{trade.location_note} {gdp.location_note}".strip():
        raise RefusedError(message, code="location_without_rows")
    has_year = any(source.name and not source.year_note for source in (trade, gdp))
    is_ambiguous = trade.suggestions and not options.dataset
    if (message := f"{trade.year_note} {gdp.year_note}".strip()) and (is_ambiguous or not has_year):
        raise RefusedError(message, trade.suggestions or gdp.suggestions, code="year_not_found")


def _select_source(
    cache: QueryCache,
    kind: str,
    sources: list[Row],
    name: str | None,
    year: int | None,
    locations: list[Entity],
) -> _Selection:
    """Select a dataset or a series, according to `kind`. `sources` is in order of preference."""
    candidates = _list_candidates(cache, kind, sources, [location.code for location in locations])
    names = [candidate.name for candidate in candidates]
    if name and name not in names:
        raise RefusedError(
            f"The warehouse has no {kind} named {name!r}. It has: {', '.join(names) or 'none'}.",
            code="unknown_owner",
        )
    selected = min(
        (candidate for candidate in candidates if candidate.years),
        key=lambda candidate: (candidate.name != name, candidate.sort_key),
        default=None,
    )
    location_note = ""
    if name and (not selected or selected.name != name):
        location_note = f"The {kind} “{name}” has no rows for {_join_names(locations)}."
        location_note += f" “{selected.name}” has." if selected else ""
    if not selected:
        return _Selection(names, location_note)
    nearest_year = _find_nearest_year(selected.years, year or selected.default_year)
    selection = _Selection(names, location_note, selected.name, nearest_year, selected.years)
    if not year or year == nearest_year:
        return selection
    year_note = _explain_missing_year(cache, kind, selected, year, locations)
    if alternatives := [candidate.name for candidate in candidates if year in candidate.years]:
        quoted_names = format_list(f"“{alternative}”" for alternative in alternatives)
        year_note += f" For {year}, choose another {kind}: {quoted_names}."
    suggestions = [Suggestion({kind: alternative}) for alternative in alternatives]
    return replace(selection, year_note=year_note, suggestions=suggestions)


def _list_candidates(
    cache: QueryCache, kind: str, sources: list[Row], location_codes: list[str]
) -> list[_Candidate]:
    """Return the non-empty `sources`, keyed by locations covered, user data and year priority."""
    sql = read_sql("dataset_coverage") if kind == "dataset" else _SERIES_COVERAGE
    coverage, candidates = cache.fetch_table(sql).rows, []
    for source in sources:
        all_rows = coverage[coverage["name"] == source["name"]]
        rows = all_rows[all_rows.location.isin(location_codes)] if location_codes else all_rows
        location_count = rows.location.nunique() if location_codes else 0
        priority = rows.priority.max()
        candidate = _Candidate(
            source["name"],
            all_years=all_rows.year.unique().tolist(),
            years=sorted(rows.year.unique().tolist()),
            default_year=rows.year[rows.priority == priority].max(),
            sort_key=(-location_count, source.get("is_demo", False), -priority),
        )
        candidates.append(candidate)
    return [candidate for candidate in candidates if candidate.all_years]


def _find_nearest_year(years: list[int], target_year: int) -> int:
    return min(years, key=lambda year: (abs(year - target_year), year))


def _explain_missing_year(
    cache: QueryCache, kind: str, source: _Candidate, year: int, locations: list[Entity]
) -> str:
    prefix = f"The {kind} “{source.name}” has"
    if year not in source.all_years:
        return f"{prefix} no {year}, but {format_year_ranges(source.all_years)}."
    sql = f"""select min(reason) as reason from exclusions where {kind} = $name and year = $year
        and location = $location and product is null"""
    [exclusion] = cache.fetch_rows(sql, name=source.name, year=year, location=locations[0].code)
    reason = f" ({exclusion['reason']})" if exclusion["reason"] and len(locations) == 1 else ""
    return (
        f"{prefix} {year}, but not for {_join_names(locations)}{reason}, for which it has "
        f"{format_year_ranges(source.years)}."
    )


def _join_names(locations: list[Entity]) -> str:
    return " or ".join(location.name for location in locations)
