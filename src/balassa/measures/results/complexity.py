"""ECI, PCI, and the density and outlook gain of every product in every location."""

from dataclasses import asdict

import numpy as np

from balassa.core.database import Columns, Database, Row, read_sql
from balassa.core.formatting import format_list
from balassa.measures.base import MATRIX_SETTINGS, YearMeasure
from balassa.measures.result_tables import NoResultError, Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity import eci
from balassa.numerics.relatedness.outlook import Outlook, compute_outlook
from balassa.numerics.relatedness.projection import project_outlook
from balassa.numerics.statistics import rank_descending

_DISCONNECTED = "it is disconnected from the largest part of the matrix"
# The columns that are stored even where ECI's sign is undecided.
_UNSIGNED_COLUMNS = {
    "eci": ("location_index", "location", "location_name", "diversity"),
    "pci": ("product_id",),
    "opportunities": ("location_index", "product_id", "density"),
}


def _solve_year(year: YearSolution) -> Tables:
    inputs = year.inputs
    rows = np.arange(len(inputs.locations))
    labels = inputs.get_location_columns(rows)
    tables: Tables = {
        "eci": {"location_index": rows, **labels, "diversity": year.presence.sum(axis=1)},
        "pci": {"product_id": inputs.product_ids},
    }
    try:
        for name, columns in _compute_scores(year).items():
            tables[name] = {**tables.get(name, {}), **columns}
        year.validate_orientation()
    except NoResultError as error:
        reasons = [reason or str(error) for reason in inputs.unranked_reasons]
        error.tables = tables | {
            name: {column: tables[name][column] for column in columns}
            for name, columns in _UNSIGNED_COLUMNS.items()
            if name in tables
        }
        error.tables["result_exclusions"] = {**labels, "reason": reasons}
        raise
    return tables | {"result_exclusions": _tabulate_exclusions(year)}


def _compute_scores(year: YearSolution) -> Tables:
    inputs, complexity = year.inputs, year.complexity
    location_count, product_count = year.presence.shape
    if year.reference:
        outlook, tables = _compute_reference_outlook(year)
    else:
        outlook = compute_outlook(year.presence, inputs.is_ranked, complexity)
        tables = _tabulate_diagnostics(year)
    vector = complexity.location_vector
    return tables | {
        "eci": {
            "eci": complexity.eci,
            "eci_rank": rank_descending(complexity.eci),
            "projected_eci": complexity.projected_eci,
            "coi": outlook.coi,
            "cut_side": vector if year.reference else eci.assign_cut_sides(vector),
        },
        "pci": {
            "pci": complexity.pci,
            "pci_rank": rank_descending(complexity.pci),
            "pci_on_eci_scale": complexity.pci_on_eci_scale,
            "cut_side": eci.assign_cut_sides(complexity.product_vector),
        },
        "opportunities": {
            "location_index": np.arange(location_count, dtype=np.int32).repeat(product_count),
            "product_id": np.tile(inputs.product_ids[outlook.columns], location_count),
            "density": outlook.density.ravel(),
            "cog": outlook.cog.ravel(),
        },
    }


def _tabulate_diagnostics(year: YearSolution) -> Tables:
    complexity = year.complexity
    correlations = year.correlate_indicators(complexity)
    vector = complexity.location_vector[year.solved_rows]
    return {
        "eci_diagnostics": {
            "sign_rule": [year.orientation.rule.value],
            **{
                f"{name}_correlation": np.array([value])
                for name, value in asdict(correlations).items()
            },
            "evidence": [correlations.evidence],
            "spectral_gap": [complexity.spectral_gap],
            "normalized_cut": [eci.compute_normalized_cut(year.solved_presence, vector)],
        },
        "eigenvalues": {
            "position": np.arange(len(complexity.eigenvalues)) + 1,
            "eigenvalue": complexity.eigenvalues,
        },
    }


def _compute_reference_outlook(year: YearSolution) -> tuple[Outlook, Tables]:
    """Also return the reference's M as a table, for the views of ubiquity and proximity."""
    world, ranked = year.world, year.ranked_world
    world_eci = year.orientation.sign * world.unoriented.eci[world.inputs.is_ranked]
    rows, columns = np.nonzero(ranked)
    return project_outlook(ranked, world_eci, year.presence, year.complexity), {
        "reference_presence": {
            "location_index": rows,
            "product_id": year.inputs.product_ids[columns],
            "mcp": ranked[rows, columns],
        }
    }


def _tabulate_exclusions(year: YearSolution) -> Columns:
    """Return the locations without an ECI and the products without a PCI, with the reasons."""
    inputs, complexity, world = year.inputs, year.complexity, year.world
    rows, lacks_pci = np.flatnonzero(np.isnan(complexity.eci)), np.isnan(complexity.pci)
    diversities = year.presence[rows].sum(axis=1)
    ubiquities = world.inputs.is_ranked @ world.presence[:, inputs.world_columns[lacks_pci]]
    location_reasons = [
        inputs.unranked_reasons[row]
        or f"no ECI: {_DISCONNECTED if diversity else 'no product is present in it'}"
        for row, diversity in zip(rows, diversities, strict=True)
    ]
    product_reasons = [
        f"no PCI: {_DISCONNECTED if ubiquity else 'it is present in no ranked location'}"
        for ubiquity in ubiquities
    ]
    padding = [None] * len(product_reasons)
    return {
        **{name: [*labels, *padding] for name, labels in inputs.get_location_columns(rows).items()},
        "product_id": [None] * len(rows) + inputs.product_ids[lacks_pci].tolist(),
        "reason": location_reasons + product_reasons,
    }


def _list_notices(database: Database, versions: list[Row]) -> list[str]:
    ids = [version["version_id"] for version in versions]
    return [
        f"No population is loaded for {format_list(row['names'], 40)}. In {row['dataset']!r}, "
        + (
            "they have no values per head, and are not ranked."
            if row["presence"] == "rpop"
            else "--min-population does not unrank them."
        )
        for row in database.fetch_rows(read_sql("locations_without_population"), ids=ids)
    ]


def _read_headlines(database: Database, versions: list[Row]) -> dict[str, list[Row]]:
    """Return the top ten of each dataset's latest new ranking."""
    tables = {}
    for dataset, version in {version["dataset"]: version for version in versions}.items():
        ranked = database.fetch_rows(
            """select eci_rank, location, location_name, round(eci, 2) as eci from _store.eci
            where version_id = $version_id and eci is not null order by eci_rank, location""",
            version_id=version["version_id"],
        )
        title = f"Most complex of {len(ranked):,} ranked in {dataset!r}, {version['year']}:"
        tables[title] = ranked[:10]
    return tables


MEASURE = YearMeasure(
    name="complexity",
    title="complexity",
    definition=3,
    settings=(*MATRIX_SETTINGS, "complex_end"),
    tables=("eci", "pci", "eci_diagnostics", "eigenvalues", "opportunities", "reference_presence"),
    current_only=("opportunities", "reference_presence"),
    solve=_solve_year,
    is_oriented=True,
    list_notices=_list_notices,
    read_headlines=_read_headlines,
)
