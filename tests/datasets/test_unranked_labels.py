"""Unknown labels among countries, and unallocated rows among regions."""

import shlex

import pandas as pd
import pytest
from harness import generate_exports, to_long_table
from worlds import COUNTRIES, compute_rca, generate_gdp

from balassa import Warehouse

GROUPS = ["Club of Rhodes", "Delian League", "Hansa"]
REGIONS = ["Alfa", "Beta", "Gama", "Delta", "Zeta", "Eta", "Iota", "Kapa"]
UNALLOCATED = "Sin provincia asignada"


def generate_trade(locations):
    return to_long_table(generate_exports(0, len(locations)), locations=locations)


def list_locations(warehouse, relation, condition="true"):
    return {*warehouse.query(f"select location from {relation} where {condition}").location}


def assert_rca_matches(warehouse, rows):
    actual = warehouse.table("rca").set_index(["location", "product"]).rca.sort_index()
    pd.testing.assert_series_equal(actual, compute_rca(rows, rows), check_names=False)


def test_unknown_label_enters_totals_and_ranks_only_through_an_alias():
    warehouse, rows = Warehouse(), generate_trade([*COUNTRIES, "Hansa"])
    country_rows = rows[rows.location != "Hansa"]
    notices = warehouse.load_trade(rows, dataset="trade", complex_end="PER").notices
    assert any("'Hansa'" in notice and "left out" in notice for notice in notices)
    assert list_locations(warehouse, "exclusions", "reason like '%known country%'") == {"Hansa"}
    assert list_locations(warehouse, "raw.trade") == {*COUNTRIES, "Hansa"}
    assert_rca_matches(warehouse, country_rows)

    warehouse.alias("hansa", keep=True)
    assert list_locations(warehouse, "eci", "eci_rank > 0") == {*COUNTRIES, "Hansa"}
    assert_rca_matches(warehouse, rows)
    notices = warehouse.load_trade(rows, dataset="trade", no_build=True).notices
    assert not any("--aggregate" in notice for notice in notices)

    warehouse.alias("Hansa", remove=True)
    assert list_locations(warehouse, "eci") == {*COUNTRIES}
    assert_rca_matches(warehouse, country_rows)


@pytest.mark.parametrize(("country_count", "included_groups"), [(12, []), (11, GROUPS)])
def test_unknown_labels_are_excluded_from_80_percent_of_countries(country_count, included_groups):
    warehouse, countries = Warehouse(), COUNTRIES[:country_count]
    rows = generate_gdp([*countries, *GROUPS, "World", "High income"])
    notices = warehouse.load_gdp(rows, series="income").notices
    [notice] = [notice for notice in notices if "--keep" in notice]
    assert all(group in notice for group in GROUPS)
    assert ("left out" in notice) == (not included_groups)
    expected = rows[rows.location.isin([*countries, *included_groups])]
    assert warehouse.table("gdp_moments")["mean"].item() == pytest.approx(expected.value.mean())
    assert list_locations(warehouse, "gdp_clusters") == {*expected.location}


def test_status_of_one_row_in_a_long_load_is_stored():
    warehouse = Warehouse()
    rows = [generate_gdp(COUNTRIES, range(1700, 2020)), generate_gdp(["Hansa"], [1701])]
    warehouse.load_gdp(pd.concat(rows), series="income", no_build=True)
    assert list_locations(warehouse, "gdp") == {*COUNTRIES}


def test_population_of_an_unknown_label_stays_available():
    warehouse, rows = Warehouse(), generate_gdp([*COUNTRIES, "Hansa"])
    warehouse.load_population(rows.assign(value=rows.value * 1e4), no_build=True)
    assert list_locations(warehouse, "population") == {*COUNTRIES, "Hansa"}


def test_unallocated_region_counts_in_totals_and_is_not_ranked():
    warehouse, rows = Warehouse(), generate_trade([*REGIONS, UNALLOCATED])
    warehouse.load_trade(rows, dataset="trade")
    assert_rca_matches(warehouse, rows)
    assert list_locations(warehouse, "eci", "eci_rank > 0") == {*REGIONS}
    assert list_locations(warehouse, "exclusions", "reason like '%unallocated%'") == {UNALLOCATED}
    warehouse.alias(UNALLOCATED, keep=True)
    assert list_locations(warehouse, "eci", "eci_rank > 0") == {*REGIONS, UNALLOCATED}


def test_unallocated_region_is_not_clustered():
    warehouse = Warehouse()
    warehouse.load_gdp(generate_gdp([*REGIONS, UNALLOCATED]), series="income")
    assert list_locations(warehouse, "gdp_clusters") == {*REGIONS}


def test_replication_script_repeats_a_keep_alias(balassa):
    balassa.run("alias", "Hansa", "--keep")
    command = shlex.split(balassa.run("history", "--script").splitlines()[-1])
    assert command[1:] == ["alias", "--keep", "--", "hansa"]
    assert "itself" in balassa.run("alias")
