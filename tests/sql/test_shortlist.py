"""The shortlist: its screens, its score, and its record on real panels."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca, generate_drifting_exports, to_long_panel

import balassa

EXPORTS = generate_drifting_exports(5, years=7, locations=40)
TINY, DYING, ORE = 14, 15, 16
EXPORTS[:, :, TINY] /= 1e4
EXPORTS[:, :, DYING] *= 0.6 ** np.arange(7)[:, None]
CODES = ["2603" if column == ORE else f"84{column + 1:02}" for column in range(30)]
TRADE = to_long_panel(EXPORTS).replace(
    {f"good{index:03}": code for index, code in enumerate(CODES)}
)


@pytest.fixture(scope="module")
def loaded():
    return balassa.solve(TRADE, dataset="world", classification="HS92")


@pytest.fixture(scope="module")
def latest(loaded):
    rows = loaded.table("ranked_opportunities", year=2006)
    return rows.assign(
        row=rows.location.str[-3:].astype(int), column=rows["product"].map(CODES.index)
    )


def test_components_use_each_years_values(loaded, latest):
    world = EXPORTS.sum(axis=1)
    assert len(latest) == (compute_rca(EXPORTS[6]) < 1).sum()
    np.testing.assert_allclose(latest.exports, EXPORTS[6, latest.row, latest.column])
    np.testing.assert_allclose(latest.world_exports, world[6, latest.column])
    for year, earlier in ((6, 1), (2, 0)):
        rows = loaded.table("ranked_opportunities", year=2000 + year)
        growth = (world[year] / world[earlier]) ** (1 / (year - earlier)) - 1
        np.testing.assert_allclose(rows.world_growth, growth[rows["product"].map(CODES.index)])
    assert loaded.table("ranked_opportunities", year=2000).world_growth.isna().all()


def test_complexity_gap_is_product_score_minus_basket_mean(loaded, latest):
    scores = loaded.table("pci", year=2006).set_index("product").pci_on_eci_scale[CODES].to_numpy()
    present = compute_rca(EXPORTS[6]) >= 1
    means = present @ scores / present.sum(axis=1)
    np.testing.assert_allclose(latest.complexity_gap, scores[latest.column] - means[latest.row])
    assert ((latest.screened_out == "would not raise ECI") == (latest.eci_gain <= 0)).all()


def test_each_screen_gives_its_reason(latest):
    gains = latest[latest.eci_gain > 0]
    assert set(gains[gains.column == TINY].screened_out) == {"tiny world market"}
    assert set(gains[gains.column == DYING].screened_out) == {"dying world market"}
    ore = gains[gains.column == ORE]
    assert set(ore[ore.rca < 0.5].screened_out) == {"natural resource: needs a deposit"}
    assert set(ore[ore.rca >= 0.5].screened_out) == {"natural resource that it already sells"}
    others = gains[~gains.column.isin([TINY, DYING, ORE])]
    assert others[others.world_growth > -0.05].screened_out.isna().all()


def test_unscreened_products_are_ranked_by_weighted_z_scores(latest):
    components = latest.assign(
        bounded_rca=latest.rca / (1 + latest.rca),
        market=np.log(latest.world_exports),
        growth=latest.world_growth.clip(-0.2, 0.2),
    ).groupby("location")[["bounded_rca", "density", "complexity_gap", "cog", "market", "growth"]]
    standard = components.transform(lambda values: (values - values.mean()) / values.std())
    scores = (standard @ [0.4, 0.2, 0.15, 0.05, 0.15, 0.05]).where(latest.screened_out.isna())
    ranks = scores.groupby(latest.location).rank(method="min", ascending=False)
    np.testing.assert_allclose(latest.score, scores, atol=1e-12)
    np.testing.assert_array_equal(latest.opportunity_rank.astype(float), ranks)
    np.testing.assert_allclose(
        latest[["density_score", "pci_score", "cog_score"]], standard.iloc[:, 1:4], atol=1e-12
    )


@pytest.mark.parametrize("values", [compute_rca(EXPORTS[0]), 1.0 * (compute_rca(EXPORTS[0]) >= 1)])
def test_without_amounts_there_is_no_market_and_still_a_list(values):
    warehouse = balassa.solve(to_long_panel([values]), presence="given")
    rows = warehouse.table("ranked_opportunities")
    assert rows[["exports", "world_exports", "world_growth"]].isna().all(axis=None)
    assert (rows.opportunity_rank.notna() == (rows.eci_gain > 0)).all()
    assert rows.score.nunique() > 100
    assert warehouse.table("market_shares").empty


def test_product_exported_only_earlier_in_the_window_has_no_market():
    exports = EXPORTS[:2].copy()
    exports[1, :, ORE] = 0
    rows = balassa.solve(to_long_panel(exports), window=2).table(
        "ranked_opportunities", year=2001, product=f"good{ORE:03}"
    )
    assert set(rows.world_exports) == {0}
    assert set(rows[rows.eci_gain > 0].screened_out) == {"tiny world market"}


def test_a_region_is_advised_on_the_references_world(loaded, latest):
    region_rows = TRADE.query("year == 2006 and location == 'place003'").assign(location="a region")
    warehouse = balassa.solve(TRADE, dataset="world", classification="HS92", unit="USD")
    warehouse.load_trade(region_rows, dataset="no unit", classification="HS92", reference="world")
    assert warehouse.table("market_shares", dataset="no unit").market_share.isna().all()
    warehouse.drop(dataset="no unit")
    warehouse.load_trade(
        region_rows, dataset="regions", classification="HS92", reference="world", unit="USD"
    )
    for relation, key in (("ranked_opportunities", "product"), ("market_shares", "sector")):
        actual, expected = (
            warehouse.table(relation, year=2006, location=location)
            .drop(columns=["dataset", "location", "location_name"])
            .sort_values(key, ignore_index=True)
            for location in ("a region", "place003")
        )
        assert len(actual)
        pd.testing.assert_frame_equal(actual, expected)


def test_every_large_economy_gets_a_list_of_real_markets(shared_data):
    warehouse = balassa.solve(shared_data / "atlas" / "exports_hs92_2019.parquet")
    top = warehouse.query(
        """from ranked_opportunities join products using (dataset, product)
        where opportunity_rank <= 10
            and location in (select location from eci where eci_rank > 0)"""
    )
    assert top.groupby("location").size().min() == 10
    assert {"DEU", "JPN"} <= set(top.location)
    assert top.eci_gain.min() > 0
    assert top.world_exports.min() > 1e9
    assert not top.is_natural_resource.any()


def test_a_quarter_of_the_top_tens_of_2011_were_entered(shared_data):
    panel = pd.read_parquet(shared_data / "atlas" / "published_rca_1995_2016.parquet")
    warehouse = balassa.solve(panel[panel.year.isin([2011, 2016])], presence="given")
    top = warehouse.query("from ranked_opportunities where year = 2011 and opportunity_rank <= 10")
    entered = top.merge(panel.query("year == 2016 and rca >= 1"), on=["location", "product"])
    assert len(top) == 1250
    assert len(entered) >= 0.25 * len(top)
    assert top.eci_gain.min() > 0
