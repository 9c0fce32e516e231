"""`eci_gain` equals the change in the weighted mean of scores when one cell of M is set to 1."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca, generate_drifting_exports, to_long_panel

import balassa


def assert_gain_matches_recomputed_mean(warehouse, dataset):
    """Check every candidate of `dataset` in 2001, and return that year's M and product scores."""
    filters = {"dataset": dataset, "year": 2001}
    scores = warehouse.table("pci", **filters).set_index("product").pci_on_eci_scale
    cells = warehouse.table("rca", **filters)
    presence = cells.pivot_table("mcp", "location", "product", fill_value=0).astype(float)
    scored_products = scores.dropna()
    baskets = presence.reindex(columns=scored_products.index, fill_value=0.0)
    eci = warehouse.table("eci", **filters).set_index("location").projected_eci
    candidates = warehouse.table("ranked_opportunities", **filters)
    expected = []
    for location, product in zip(candidates.location, candidates["product"], strict=True):
        weights = baskets.loc[location].copy()
        weights[product] = 1
        expected.append(np.average(scored_products, weights=weights) - eci[location])
    assert len(candidates) > 50
    np.testing.assert_allclose(candidates.eci_gain, expected, atol=1e-10)
    np.testing.assert_array_equal(np.sign(candidates.eci_gain), np.sign(candidates.complexity_gap))
    return presence, scores


@pytest.mark.parametrize(
    ("seed", "settings"),
    list(
        enumerate(
            [
                {},
                {"threshold": 0.7},
                {"window": 2},
                {"presence": "smooth"},
                {"presence": "given", "complex_end": "place019"},
                {"unclassified": "good001,good002"},
                {"without_products": "good001,good002"},
            ]
        )
    ),
)
def test_gain_matches_recomputed_mean(seed, settings):
    values = generate_drifting_exports(seed, years=2, locations=20)
    if settings.get("presence") == "given":
        values = [compute_rca(year) for year in values]
    warehouse = balassa.solve(to_long_panel(values), dataset="world", **settings)
    assert_gain_matches_recomputed_mean(warehouse, "world")


def test_gain_matches_recomputed_mean_under_rpop():
    trade = to_long_panel(generate_drifting_exports(7, years=2, locations=20))
    population = trade.groupby(["location", "year"], as_index=False).size().drop(columns="size")
    population["population"] = np.random.default_rng(7).uniform(1e6, 3e6, len(population))
    warehouse = balassa.solve(trade, dataset="world")
    warehouse.load_population(population)
    warehouse.build(dataset="world", presence="rpop")
    assert_gain_matches_recomputed_mean(warehouse, "world")


@pytest.mark.parametrize("presence", ["rca", "smooth"])
def test_gain_excludes_products_without_score_from_diversity(presence):
    """Only an unranked location exports good000, which therefore has no PCI."""
    exports = generate_drifting_exports(8, years=2, locations=20)
    exports[:, 1:, 0] = 0
    trade = to_long_panel(exports)
    warehouse = balassa.solve(trade, dataset="world", presence=presence, unranked="place000")
    regions = to_long_panel(generate_drifting_exports(9, years=2, locations=10))
    warehouse.load_trade(
        regions.assign(location="region " + regions.location), dataset="regions", reference="world"
    )
    for dataset in ("world", "regions"):
        matrix, scores = assert_gain_matches_recomputed_mean(warehouse, dataset)
        assert matrix.good000.max() >= 0.5
        assert pd.isna(scores.get("good000"))
