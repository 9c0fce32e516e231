"""The views over exports and results, against NumPy on the same table."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca
from harness import CliHarness, generate_exports, to_long_table

BEFORE, EXPORTS = (generate_exports(seed) * (generate_exports(seed + 2) > 400) for seed in (1, 2))
EXPORTS[0] /= 1000
SHARES = EXPORTS / EXPORTS.sum(axis=1, keepdims=True)
# The first location is too small to rank, and the last has no GDP.
GDP = np.random.default_rng(0).uniform(500, 50_000, 11).round()


def load_trade_and_gdp(balassa, *settings):
    trade = pd.concat([to_long_table(BEFORE, 2019), to_long_table(EXPORTS, 2020)])
    balassa.load_trade(trade, "--min-share", 0.001, *settings)
    balassa.load_gdp(to_long_table(GDP[:, None]).drop(columns="product"))
    return balassa


@pytest.fixture(scope="module", params=["rca", "smooth"])
def presence(request):
    return request.param


@pytest.fixture(scope="module")
def loaded(presence, tmp_path_factory):
    return load_trade_and_gdp(CliHarness(tmp_path_factory.mktemp("views")), "--presence", presence)


def assert_column(balassa, column, relation, expected):
    actual = balassa.fetch_frame(f"from {relation} where year = 2020 order by all")[column]
    np.testing.assert_allclose(actual, np.ravel(expected), rtol=1e-10, atol=1e-12)


def test_proximity_has_every_pair(loaded, presence):
    ranked = compute_rca(EXPORTS)[1:]
    matrix = ranked / (1 + ranked) if presence == "smooth" else 1.0 * (ranked >= 1)
    expected = matrix.T @ matrix / np.maximum.outer(matrix.sum(axis=0), matrix.sum(axis=0))
    np.fill_diagonal(expected, 0)
    assert_column(loaded, "proximity", "proximity", expected)


def test_prody_and_expy(loaded):
    prody = GDP @ SHARES[:11] / SHARES[:11].sum(axis=0)
    assert_column(loaded, "prody", "prody", prody)
    assert_column(loaded, "expy", "expy", SHARES @ prody)


def test_concentration_and_similarity(loaded):
    assert_column(loaded, "herfindahl", "export_concentration", (SHARES**2).sum(axis=1))
    assert_column(loaded, "products", "export_concentration", (SHARES > 0).sum(axis=1))
    similarity = 1 - np.abs(SHARES[:, None] - SHARES).sum(axis=2) / 2
    assert_column(loaded, "similarity", "basket_similarity", similarity[~np.eye(12, dtype=bool)])


def test_baskets_with_nothing_in_common_have_similarity_zero(balassa):
    balassa.load_trade(to_long_table([[5, 0], [0, 3]]))
    assert balassa.fetch_column("select similarity from basket_similarity") == [0, 0]


def test_products_entered_and_left(loaded):
    now, before = compute_rca(EXPORTS), compute_rca(BEFORE)
    changed = (now >= 1) != (before >= 1)
    assert loaded.fetch_rows(
        "select year, location, product, change from product_changes order by all"
    ) == [
        (2020, f"place{row:03}", f"good{column:03}", "entered" if now[row, column] >= 1 else "left")
        for row, column in np.argwhere(changed)
    ]
    assert_column(loaded, "previous_rca", "product_changes", before[changed])


def test_a_missing_year_is_no_change(balassa):
    balassa.load_trade(pd.concat([to_long_table(BEFORE[:-1], 2019), to_long_table(EXPORTS, 2020)]))
    assert "place011" not in balassa.fetch_column("select location from product_changes")


def test_contributions_add_up_to_the_score(loaded):
    sums = loaded.fetch_frame(
        """select eci, coalesce(eci, projected_eci) as score, sum(contribution) as total
        from eci left join eci_contributions using (year, location) group by year, location, 1, 2"""
    )
    assert (len(sums), sums["eci"].isna().sum()) == (24, 1)
    np.testing.assert_allclose(sums["total"], sums["score"], atol=1e-12, equal_nan=False)


def test_opportunities_are_the_lacking_products(loaded):
    cells = loaded.fetch_frame(
        "from opportunities join pci using (year, product) where year = 2020 "
        "order by location, product"
    )[(compute_rca(EXPORTS) < 1).ravel()].dropna(subset="pci")
    for column in ("density", "pci", "cog"):
        values = cells.groupby("location")[column]
        scores = (cells[column] - values.transform("mean")) / values.transform("std")
        assert_column(loaded, f"{column}_score", "ranked_opportunities", scores)


def test_income_is_fitted_on_the_ranked_locations(loaded):
    eci = loaded.fetch_column("select eci from eci where year = 2020 order by location")[1:11]
    line = np.polyfit(eci, np.log(GDP[1:]), 1)
    assert_column(loaded, "residual", "complexity_income", np.log(GDP[1:]) - np.polyval(line, eci))
    assert_column(loaded, "intercept", "complexity_income", [line[1]] * 10)
    r_squared = np.corrcoef(eci, np.log(GDP[1:]))[0, 1] ** 2
    assert_column(loaded, "r_squared", "complexity_income", [r_squared] * 10)


def test_results_that_are_out_of_date_are_not_mixed_with_new_rows(balassa):
    load_trade_and_gdp(balassa).load_trade(to_long_table(BEFORE, 2020), "--no-build")
    for relation in ("eci_contributions", "ranked_opportunities", "complexity_income"):
        assert 2020 not in balassa.fetch_column(f"select year from {relation}")


def test_given_presence_has_no_measures_of_value(balassa):
    load_trade_and_gdp(balassa, "--presence", "given")
    for relation in ("prody", "expy", "export_concentration", "basket_similarity"):
        assert balassa.fetch_value(f"select count(*) from {relation}") == 0
