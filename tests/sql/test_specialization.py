"""Specialization and nestedness against their definitions, and the sign of ECI."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from harness import generate_exports, to_long_table

from balassa import Warehouse

# Generated. The capital has few industries, all of them rare; the towns have many common ones.
CAPITAL_AND_TOWNS = np.array(
    [
        [1, 1, 1, 1, 0, 0, 0, 0, 0, 0],
        [0, 0, 1, 1, 1, 1, 0, 0, 0, 0],
        [0, 0, 0, 1, 1, 1, 1, 1, 1, 1],
        [0, 0, 0, 0, 1, 1, 1, 1, 0, 0],
        [0, 0, 0, 0, 1, 1, 1, 0, 1, 0],
        [0, 0, 0, 0, 1, 1, 1, 1, 1, 1],
    ]
)


def compute_pairwise_overlaps(rows):
    return [
        100
        * (first & second).sum()
        / min(first.sum(), second.sum())
        * (first.sum() != second.sum())
        for first, second in combinations(rows, 2)
    ]


@pytest.mark.parametrize("presence", ["rca", "smooth"])
def test_specialization_and_nestedness_equal_their_definitions(presence):
    sparse = np.random.default_rng(0).random((6, 12, 20)) < 0.7
    years = [generate_exports(seed) * is_sold for seed, is_sold in enumerate(sparse)]
    warehouse = Warehouse()
    tables = [to_long_table(exports, 2000 + year) for year, exports in enumerate(years)]
    warehouse.load_trade(pd.concat(tables), presence=presence)
    indices, nestedness = warehouse.table("specialization"), warehouse.table("nestedness")

    for year, exports in enumerate(years):
        shares = exports / exports.sum(axis=1, keepdims=True)
        world = exports.sum(axis=0) / exports.sum()
        actual = indices[indices.year == 2000 + year]
        assert actual.krugman.to_numpy() == pytest.approx(abs(shares - world).sum(axis=1))
        assert actual.hachman.to_numpy() == pytest.approx(1 / (shares / world * shares).sum(axis=1))
        assert actual.entropy.to_numpy() == pytest.approx(scipy.stats.entropy(shares, axis=1))

        rows, columns = (
            compute_pairwise_overlaps(shares >= world),
            compute_pairwise_overlaps((shares >= world).T),
        )
        assert nestedness.loc[year, ["nodf", "location_nodf", "product_nodf"]].to_list() == (
            pytest.approx([np.mean(rows + columns), np.mean(rows), np.mean(columns)])
        )


def test_ubiquity_outweighs_weaker_diversity_and_complex_end_overrides_both():
    warehouse = Warehouse()
    warehouse.load_trade(to_long_table(CAPITAL_AND_TOWNS), presence="given")
    by_rule = warehouse.table("eci")
    [diagnostics] = warehouse.table("eci_diagnostics").itertuples()
    assert by_rule.eci_rank[0] == 1
    assert diagnostics.ubiquity_correlation < diagnostics.diversity_correlation < -0.2
    assert diagnostics.sign_rule == "evidence"

    assert warehouse.build(complex_end="PLACE005").notices == []
    assert warehouse.table("eci").eci.to_numpy() == pytest.approx(-by_rule.eci.to_numpy())
    assert warehouse.table("eci_diagnostics").sign_rule[0] == "complex end"
    assert set(warehouse.table("fitness").version) == {1}
    warehouse.build(complex_end="auto")
    assert warehouse.table("eci").eci.to_numpy() == pytest.approx(by_rule.eci.to_numpy())


def test_the_uks_regions_agree_with_the_published_eci(shared_data):
    sheet = pd.read_excel(shared_data / "regions/uk_employment.xlsx", engine="calamine")
    regions = [name for name in sheet if name.startswith("UK")]
    rows = sheet.melt(list(sheet.columns[:2]), regions).set_axis(
        ["year", "industry", "region", "value"], axis=1
    )
    warehouse = Warehouse()
    warehouse.load_trade(rows)
    scores = warehouse.table("eci")
    published = pd.read_csv(shared_data / "regions/uk_published_eci.csv", index_col="ITLcode").eci
    scores["published"] = ("TL" + scores.location.str[2:4]).map(published)
    correlations = scores.groupby("year")[["eci", "published"]].corr().eci[:, "published"]
    assert len(correlations) == 8
    assert scores.published.count() >= 8 * 35
    assert correlations.min() > 0.98


def test_no_micro_territory_leads_the_sitc_panel_and_the_atlass_countries_are_ranked(shared_data):
    warehouse = Warehouse()
    warehouse.load_trade(shared_data / "atlas/published_sitc_rca_1962_1995.parquet")
    eci = warehouse.table("eci")
    atlas = pd.read_csv(shared_data / "atlas/published_eci_1995_and_2016.csv").location
    assert set(eci[eci.eci_rank == 1].location) <= set(atlas)
    assert eci[eci.location.isin(atlas)].eci.notna().all()
    tiny = eci[eci.location.isin(["NIU", "TKL", "GRL"])]
    assert tiny.eci.isna().all()
    assert tiny.projected_eci.notna().mean() > 0.9
