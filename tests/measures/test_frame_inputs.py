"""Yearly measures on a data frame, with no warehouse."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from harness import generate_exports, raises_refusal, to_long_table

import balassa
from balassa.config.settings import DatasetSettings
from balassa.measures.base import YearMeasure
from balassa.measures.inputs.frame_reader import read_frame_inputs
from balassa.measures.inputs.relation_pipeline import build_relations
from balassa.measures.registry import load_measures
from balassa.measures.result_tables import NoResultError
from balassa.measures.year_solution import orient_single_year

YEAR_MEASURES = [
    measure for measure in load_measures().values() if isinstance(measure, YearMeasure)
]
# A micro-territory, and a former state beside its successor, are among them.
COUNTRIES = ["CHN", "CSK", "CZE", "DEU", "FRA", "JPN", "KEN", "NGA", "TCD", "TUV", "USA", "VNM"]
SETTINGS = [
    {},
    {"intervals": True, "threshold": 0.8},
    {"presence": "smooth", "min_share": 0.03},
    {"presence": "given", "threshold": 800.0},
    {"former_states": "keep", "unranked": ("DEU", "KEN"), "complex_end": "TCD"},
    {"ranked": ("DEU", "JPN"), "intervals": True},
]


def generate_frame(seed, is_country):
    """Return one year in random row order, with zero and missing cells."""
    random = np.random.default_rng(seed)
    exports = generate_exports(seed, products=random.integers(8, 30))
    exports[random.random(exports.shape) < 0.1] = 0
    exports[random.random(exports.shape) < 0.1] = np.nan
    frame = to_long_table(exports, locations=COUNTRIES if is_country else None)
    return frame.sample(frac=1, random_state=seed)


def normalize_table(columns, product_codes):
    """Return `columns` as a sorted frame, with codes for product ids and NaN for NULL."""
    frame = pd.DataFrame(columns).drop(columns=["version_id", "location_name"], errors="ignore")
    for name in frame.filter(like="product_id"):
        frame[name] = frame[name].map(product_codes)
    frame = frame.dropna(axis=1, how="all").infer_objects().sort_index(axis=1)
    keys = frame.filter(regex="location$|location_index|product_id|step|position").columns
    return frame.sort_values([*keys], ignore_index=True).convert_dtypes()


@pytest.mark.parametrize("seed", range(2 * len(SETTINGS)))
def test_every_yearly_measure_on_a_frame_equals_what_a_warehouse_stores(seed, tmp_path):
    options = SETTINGS[seed // 2]
    is_country = seed % 2 == 0 or "ranked" in options or "unranked" in options
    frame, settings = generate_frame(seed, is_country), DatasetSettings(**options)
    inputs = read_frame_inputs(frame.assign(is_country=is_country), settings)
    solution = orient_single_year(inputs, settings.complex_end)
    path = tmp_path / "expected.duckdb"
    balassa.Warehouse(path).load_trade(frame, dataset="trade", **options)

    with duckdb.connect(path, read_only=True) as connection:
        stored_codes = dict(
            connection.sql("select product_id, product from _store.products").fetchall()
        )
        versions = connection.sql("select result, (version_id, outcome) from _store.versions")
        versions = dict(versions.fetchall())
        measures = [measure for measure in YEAR_MEASURES if measure.is_enabled(settings)]
        assert versions.keys() == {measure.name for measure in measures}
        for measure in measures:
            try:
                tables, outcome = measure.solve(solution), None
            except NoResultError as error:
                tables, outcome = error.tables, str(error)
            version_id, expected_outcome = versions[measure.name]
            assert outcome == expected_outcome
            for table in (*measure.tables, "result_exclusions"):
                stored = connection.sql(f"from _store.{table} where version_id = {version_id}").df()
                pd.testing.assert_frame_equal(
                    normalize_table(tables.get(table, {}), dict(enumerate(inputs.products))),
                    normalize_table(stored, stored_codes),
                    check_dtype=False,
                    check_column_type=False,
                    rtol=1e-9,
                    atol=1e-9,
                    obj=table,
                )


def test_inputs_are_read_only():
    inputs = read_frame_inputs(generate_frame(0, is_country=False), DatasetSettings())
    with pytest.raises(ValueError, match="read-only"):
        inputs.cell_values[0] = 0


def test_a_frame_replaces_a_view_and_everything_below_it():
    cells = pd.DataFrame({"product_id": [1, 2], "exports": [30.0, 10.0], "export_share": 0.5})
    cells = cells.assign(dataset="d", year=2020, next_year=2021, observation_id=1, threshold=1.0)
    cells = cells.assign(location="a", location_name="a", unranked_reason=None, presence="rca")
    cells = cells.assign(has_reference=False, population_share=np.nan)
    totals = cells[["dataset", "year", "product_id"]].assign(product_total=40, populated_total=0)
    frames = {"window_cells": cells, "product_totals": totals}
    with build_relations(["presence"], frames) as database:
        rows = database.fetch_rows("select rca, mcp from _store.presence order by product_id")
        assert rows == [{"rca": 1.5, "mcp": 1}, {"rca": 0.5, "mcp": 0}]
        assert database.fetch_column("select table_name from duckdb_tables()") == []


@pytest.mark.parametrize(
    ("name", "value"), [("presence", "rpop"), ("reference", "world"), ("min_product_share", 0.1)]
)
def test_a_setting_that_needs_a_warehouse_is_refused(name, value):
    with raises_refusal("warehouse_required", name, value):
        read_frame_inputs(generate_frame(0, is_country=False), DatasetSettings(**{name: value}))


@pytest.mark.parametrize(
    "row", [("a", "x", 2), ("b", "x", -1), ("b", "x", np.nan), ("b", "x", np.inf), (None, "x", 1)]
)
def test_an_invalid_row_is_refused(row):
    frame = pd.DataFrame([("a", "x", 1), row], columns=["location", "product", "value"])
    with raises_refusal("invalid_frame", "2 rows, of which 1"):
        read_frame_inputs(frame, DatasetSettings())
