"""Regions are scored on their reference's scale, and joined to an income that has them."""

import numpy as np
import pandas as pd
import pycountry
import pytest
from harness import raises_refusal
from worlds import (
    COUNTRIES,
    assert_frames_close,
    compute_rca,
    generate_gdp,
    generate_hs_trade,
    read_indexed,
    relabel_as_regions,
)

from balassa import Warehouse
from balassa.core.assets import read_reference_rows

ROWS = generate_hs_trade((2019, 2020))
COPIED_COUNTRIES = ["DEU", "GHA", "POL"]
LOCATION_RELATIONS = (
    "eci",
    "rca",
    "opportunities",
    "eci_contributions",
    "fitness",
    "specialization",
    "expy",
)
PRODUCT_RELATIONS = ("pci", "ubiquity", "proximity", "product_space", "product_fitness", "prody")


def assert_regions_match_countries(warehouse, relations):
    for relation in relations:
        filters = {"location": COPIED_COUNTRIES} if relation in LOCATION_RELATIONS else {}
        expected = read_indexed(warehouse, relation, "world", **filters)
        actual = read_indexed(warehouse, relation, "regions")
        assert_frames_close(actual, expected[actual.columns])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"presence": "smooth", "window": 2, "without_products": "27", "unranked": "KEN"},
        {"presence": "rpop", "threshold": 1.2, "complex_end": "ARG"},
    ],
)
def test_copy_of_a_country_gets_its_scores_and_changes_no_world_version(settings):
    warehouse = Warehouse()
    population = generate_gdp(COUNTRIES, (2019, 2020))
    warehouse.load_population(
        pd.concat([population, relabel_as_regions(population, COPIED_COUNTRIES)])
    )
    warehouse.load_trade(ROWS, dataset="world")
    warehouse.load_gdp(population, series="income", no_build=True)
    versions = warehouse.table("versions", dataset="world")
    warehouse.load_trade(
        relabel_as_regions(ROWS, COPIED_COUNTRIES), dataset="regions", reference="world"
    )
    assert warehouse.table("versions", dataset="world").equals(versions)
    warehouse.build(dataset="world", **settings)

    assert_regions_match_countries(warehouse, LOCATION_RELATIONS + PRODUCT_RELATIONS)
    log_fitness = warehouse.query(
        """select max(log_fitness) - min(log_fitness) as gap
        from _store.growth_fitness join _store.versions using (version_id)
        group by year, right(location, 3) having count(*) = 2"""
    )
    assert list(log_fitness.gap < 1e-9) == [True] * 6
    scores = warehouse.table("eci", dataset="regions", year=2020)
    assert [*scores.eci_rank] == [*scores.eci.rank(ascending=False, method="min")]
    for relation in ("reflections", "eigenvalues", "eci_diagnostics"):
        assert warehouse.table(relation, dataset="regions").empty


def test_copy_of_a_real_country_gets_its_scores(shared_data):
    warehouse = Warehouse()
    warehouse.load_trade(shared_data / "atlas/exports_hs92_2019.parquet", dataset="world")
    exports = warehouse.table("exports")[["year", "location", "product", "value"]]
    warehouse.load_trade(
        relabel_as_regions(exports, COPIED_COUNTRIES), dataset="regions", reference="world"
    )
    assert_regions_match_countries(warehouse, ("eci", "rca", "opportunities"))


@pytest.fixture
def warehouse():
    warehouse = Warehouse()
    warehouse.load_trade(generate_hs_trade(), dataset="world", classification="HS92")
    return warehouse


def test_three_regions_get_no_eci_until_they_have_a_reference(warehouse):
    """Their codes are finer and later, their unit is another, and not all of them has a match."""
    rows = pd.DataFrame(
        [
            (year, region, code, value)
            for year in (2020, 2021)
            for region, basket in {
                "North": {"870323": 5, "870324": 3, "090111": 1, "030211": 1},
                "South": {"090111": 4, "270900": 2},
                "West": {"090111": 2, "870323": 2},
            }.items()
            for code, value in basket.items()
        ],
        columns=["year", "location", "product", "value"],
    )
    unreferenced = warehouse.load_trade(rows, dataset="regions", classification="HS07", unit="USD")
    assert "--reference" in unreferenced.text
    assert warehouse.table("eci", dataset="regions").eci.isna().all()

    result = warehouse.build(dataset="regions", reference="world")
    assert "5.0% has no match there, and is left out: 0302" in str(result)
    matched = rows.assign(product=rows["product"].str[:4]).query("product != '0302'")
    expected = compute_rca(matched, generate_hs_trade()).dropna()
    assert_frames_close(read_indexed(warehouse, "rca", "regions").rca.droplevel("year"), expected)
    on_scale = read_indexed(warehouse, "pci", "world").pci_on_eci_scale[2020]
    means = (expected[expected >= 1] * 0).add(on_scale, level="product").groupby("location").mean()
    assert_frames_close(read_indexed(warehouse, "eci", "regions").eci[2020], means)
    assert len(warehouse.table("opportunities", dataset="regions")) == 3 * 20
    assert {*warehouse.table("market_shares", dataset="regions").market_share.isna()} == {True}
    assert {*warehouse.table("exclusions", dataset="regions", year=2021).reason} == {
        "the reference lacks this year"
    }

    warehouse.load_trade(generate_hs_trade((2021,)), dataset="world", classification="HS92")
    assert warehouse.table("eci", dataset="regions").eci.count() == 6


def test_products_removed_from_regions_are_removed_from_their_world_totals(warehouse):
    regions = relabel_as_regions(generate_hs_trade(), COPIED_COUNTRIES)
    warehouse.load_trade(regions, dataset="regions", reference="world", without_products="27")
    warehouse.derive("no_fuel", source="world", without_products="27")
    for relation in ("rca", "specialization"):
        expected = read_indexed(warehouse, relation, "no_fuel", location=COPIED_COUNTRIES)
        assert_frames_close(read_indexed(warehouse, relation, "regions"), expected)


def test_incompatible_reference_is_refused(warehouse):
    regions = relabel_as_regions(generate_hs_trade(), COPIED_COUNTRIES)
    for rows, options, code, value in [
        (regions, {"classification": "SITC2"}, "inconvertible_classification", "SITC Rev.2"),
        (
            regions.assign(product="good " + regions["product"]),
            {},
            "reference_product_mismatch",
            "100%",
        ),
        (regions.assign(year=1999), {}, "no_common_years", 1999),
    ]:
        with raises_refusal(code, value, "'world'"):
            warehouse.load_trade(rows, dataset="regions", reference="world", **options)
    warehouse.load_trade(generate_hs_trade(), dataset="ratios", presence="given", no_build=True)
    with raises_refusal("reference_without_amounts", "'ratios'"):
        warehouse.load_trade(regions, dataset="regions", reference="ratios")


def test_rpop_needs_the_unit_of_the_reference():
    warehouse = Warehouse()
    warehouse.load_population(generate_gdp(COUNTRIES), no_build=True)
    warehouse.load_trade(ROWS, dataset="world", presence="rpop", unit="USD", no_build=True)
    with raises_refusal("reference_unit_mismatch", "EUR", "US dollars"):
        warehouse.load_trade(ROWS, dataset="regions", reference="world", unit="EUR")


def test_each_dataset_is_joined_to_a_series_that_has_its_locations(warehouse):
    regions = relabel_as_regions(generate_hs_trade(), COUNTRIES[:5])
    warehouse.load_trade(regions, dataset="regions", reference="world")
    warehouse.load_gdp(generate_gdp(COUNTRIES), series="national", no_build=True)
    warehouse.load_gdp(generate_gdp(regions.location.unique()), series="regional", no_build=True)
    rows = warehouse.table("location_years")
    assert {*zip(rows.dataset, rows.series, strict=True)} == {
        ("world", "national"),
        ("regions", "regional"),
    }
    assert np.array_equal(rows.query("dataset == 'regions'").gdp, 1000.0 * np.arange(1, 6))
    assert {*warehouse.table("prody", dataset="regions").series} == {"national", "regional"}
    locations = warehouse.table("locations").set_index("location")
    assert [*locations.loc["GHA", ["region", "subregion"]]] == ["Africa", "Western Africa"]
    assert locations.region.isna().equals(~locations.is_country.astype(bool))


def test_every_known_country_is_in_one_world_region():
    listed = [
        code
        for row in read_reference_rows("world_regions.csv")
        for code in row["locations"].split()
    ]
    known = {country.alpha_3 for country in pycountry.countries}
    assert sorted(listed) == sorted(
        known | {row["code"] for row in read_reference_rows("locations/names.csv")}
    )
