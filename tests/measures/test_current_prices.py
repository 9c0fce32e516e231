"""Growth at current prices is nominal: every output labels it so, and it is not projected."""

import pandas as pd
import pytest
from gdp_panels import generate_random_panel, to_long_rows
from harness import CliHarness, generate_exports, to_long_table

import balassa

MEASURES = {"nominal": "GDP per capita (current US$)", "real": "GDP per capita (constant 2015 US$)"}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    values = 100 * generate_random_panel(1, locations=24).bfill().ffill()
    harness = CliHarness(tmp_path_factory.mktemp("prices"))
    warehouse = balassa.Warehouse(harness.path)
    for series, measure in MEASURES.items():
        warehouse.load_gdp(
            harness.write_csv(to_long_rows(values, measure)), series=series, no_build=True
        )
    years = [
        to_long_table(generate_exports(year, locations=24), year, list(values))
        for year in range(2003, 2016)
    ]
    warehouse.load_trade(harness.write_csv(pd.concat(years)), dataset="trade", no_build=True)
    warehouse.build()
    return warehouse


def test_only_constant_prices_are_projected(warehouse):
    assert set(warehouse.table("growth_projections").series) == {"real"}
    [outcome] = warehouse.table("versions", result="growth", series="nominal").outcome
    assert "current prices" in outcome


@pytest.mark.parametrize(
    "relation",
    [
        "gdp_growth",
        "gdp_trends",
        "gdp_convergence",
        "gdp_clusters",
        "gdp_cluster_profiles",
        "convergence_clubs",
        "convergence_tests",
    ],
)
def test_relations_flag_nominal_growth(warehouse, relation):
    actual = warehouse.query(f"select distinct series, is_nominal from {relation} order by 1")
    assert actual.values.tolist() == [["nominal", True], ["real", False]]


@pytest.mark.parametrize("series", MEASURES)
def test_diff_and_the_chart_flag_nominal_growth(warehouse, series):
    changes = warehouse.diff(series=series, years="2000:2010").rows
    assert {change["is_nominal"] for change in changes} == {series == "nominal"}
    title = warehouse.figure("cluster_growth", series=series).layout.yaxis.title.text
    assert ("nominal" in title) == (series == "nominal")
