"""Selects the relations and rows of an export, from the public relations only."""

from collections.abc import Sequence
from dataclasses import dataclass

from balassa.config.command_options import ExportOptions
from balassa.core.database import Database
from balassa.core.engine import quote_literal
from balassa.core.errors import RefusedError
from balassa.storage import catalog

SUMMARY_RELATIONS = (
    "location_years",
    "eci",
    "pci",
    "gdp",
    "gdp_moments",
    "gdp_inequality",
    "gdp_clusters",
    "locations",
    "products",
    "exclusions",
    "versions",
    "loads",
)
DETAIL_RELATIONS = ("exports", "rca", "opportunities")
# Each all-pairs view, and the relation whose rows it pairs within a dataset and year.
_PAIRED_ROWS = {"proximity": "pci", "basket_similarity": "eci"}

# A maximum count, and the format string that describes it in an error message.
type SizeLimit = tuple[int, str]


@dataclass(frozen=True)
class Selection(catalog.Relation):
    """A relation, restricted to the rows that meet the SQL condition `where`."""

    where: str

    @property
    def from_clause(self) -> str:
        return f"from {self.source} where {self.where}"

    def estimate_pair_count(self, database: Database) -> int:
        """Estimate the row count of an all-pairs view without computing it. Others give 0."""
        if self.name not in _PAIRED_ROWS:
            return 0
        counts = database.fetch_column(
            f"select count(*) from {_PAIRED_ROWS[self.name]} where {self.where} "
            "group by dataset, year"
        )
        return sum(count * (count - 1) for count in counts)

    def exceeds_row_count(self, database: Database, limit: int) -> bool:
        query = f"select count(*) > {limit} from ({self.from_clause} limit {limit + 1})"
        return self.estimate_pair_count(database) > limit or bool(database.fetch_value(query))

    def validate_dimensions(self, database: Database, columns: SizeLimit, rows: SizeLimit) -> None:
        (max_columns, column_text), (max_rows, row_text) = columns, rows
        if len(self.columns) > max_columns:
            raise RefusedError(
                f"{self.name} has more than {column_text.format(max_columns)}. "
                "Export it as CSV or Parquet.",
                code="too_many_export_columns",
            )
        if self.exceeds_row_count(database, max_rows):
            raise RefusedError(
                f"{self.name} has more than {row_text.format(max_rows)}. "
                "Narrow it with --dataset, --series or --years, or export CSV or Parquet.",
                code="too_many_export_rows",
            )


def select_relations(
    database: Database, names: Sequence[str], options: ExportOptions, *, with_details: bool
) -> list[Selection]:
    """Return the relations in `names` or, if it is empty, the default relations that have rows."""
    if not names:
        relations = catalog.list_relations(database)
        default_names = SUMMARY_RELATIONS + DETAIL_RELATIONS if with_details else SUMMARY_RELATIONS
        candidates = (
            _apply_filters(relations[name], options) for name in default_names if name in relations
        )
        return [selection for selection in candidates if selection.exceeds_row_count(database, 0)]

    requested = (catalog.find_relation(database, name) for name in names)
    by_name = {relation.name: _apply_filters(relation, options) for relation in requested}
    selections = list(by_name.values())
    for column in _build_conditions(options):
        if not any(column in selection.column_names for selection in selections):
            raise RefusedError(
                f"There is no column {column} to filter by in {', '.join(by_name)}. "
                "Remove that option.",
                code="filter_column_missing",
            )
    return selections


def _build_conditions(options: ExportOptions) -> dict[str, str]:
    """Return the SQL condition for each filtered column."""
    names = {"dataset": options.dataset, "series": options.series}
    conditions = {
        column: f"{column} = {quote_literal(name)}" for column, name in names.items() if name
    }
    if options.years:
        conditions["year"] = f"year between {options.years[0]} and {options.years[-1]}"
    return conditions


def _apply_filters(relation: catalog.Relation, options: ExportOptions) -> Selection:
    columns, conditions = set(relation.column_names), _build_conditions(options)
    if relation.name == "loads" and options.dataset:
        # A dataset's loads are those of its origin, and of its reference's origin.
        name = quote_literal(options.dataset)
        conditions["dataset"] = f"""dataset in (select origin from datasets where dataset in (
            {name}, (select reference from datasets where dataset = {name})))"""
    # Where trade and GDP share a relation, NULL means that the row is not about any one of them.
    template = "({}) is not false" if {"dataset", "series"} <= columns else "{}"
    predicates = [template.format(conditions[column]) for column in conditions if column in columns]
    return Selection(**vars(relation), where=" and ".join(predicates) or "true")
