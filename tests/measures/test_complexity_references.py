"""Complexity results against published values and another implementation."""

import warnings

import numpy as np
import pandas as pd
import pytest
from harness import CliHarness, generate_trade

from balassa.numerics.complexity import eci, orientation

REGION_COLUMNS = "location=sa4,product=indp,value=count,year=year"


@pytest.fixture(scope="module")
def atlas(shared_data, tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("atlas"))
    rca = shared_data / "atlas/published_rca_1995_2016.parquet"
    balassa.run("load", "trade", rca, "--dataset", "atlas", "--presence", "given")
    balassa.run("load", "population", shared_data / "gdp/wdi_population.zip")
    balassa.run("load", "gdp", shared_data / "gdp/wdi_constant_usd.zip")
    return balassa


@pytest.mark.parametrize(
    ("file", "sql", "keys"),
    [
        ("eci_1995_and_2016.csv", "select year, location, eci, coi from eci", ["location"]),
        ("pci_1995_and_2016.csv", "select year, product, pci from pci", ["product"]),
        (
            "distance_cog_2016.parquet",
            "select *, 1 - density as distance from opportunities where year = 2016",
            ["location", "product"],
        ),
    ],
)
def test_the_atlas_is_reproduced_from_its_rca(atlas, shared_data, file, sql, keys):
    path = shared_data / f"atlas/published_{file}"
    is_csv = path.suffix == ".csv"
    published = pd.read_csv(path, dtype={"product": str}) if is_csv else pd.read_parquet(path)
    published = published.set_index(["year", *keys])
    actual = atlas.fetch_frame(sql).set_index(["year", *keys]).reindex(published.index)
    # A product that the Atlas leaves blank must have no value here either.
    np.testing.assert_allclose(actual[published.columns], published, rtol=0, atol=1e-5)


def test_projections_beat_the_naive_forecast_and_the_atlas(atlas, shared_data):
    [scores] = atlas.fetch_frame(
        f"""select count(*) as forecasts,
            avg((actual_growth between growth_lower and growth_upper)::integer) as coverage,
            sqrt(avg(ln((1 + projected_growth) / (1 + actual_growth)) ^ 2)) as projection,
            sqrt(avg(ln((1 + naive_growth) / (1 + actual_growth)) ^ 2)) as naive,
            sqrt(avg((ln((1 + growth_proj / 100) / (1 + actual_growth))
                - ln(later.population / earlier.population) / 10) ^ 2)) as atlas
        from growth_backtest as backtest
        join population as earlier using (year, location)
        join population as later on later.location = backtest.location and later.year = end_year
        join '{shared_data / "atlas/rankings_to_2024.csv"}' as published
            on published.year = backtest.year and country_iso3_code = backtest.location
        where backtest.year >= 2007 and growth_proj is not null"""
    ).itertuples()
    assert (scores.forecasts, round(100 * scores.atlas, 2)) == (594, 2.00)
    assert scores.projection < min(0.9 * scores.naive, 0.95 * scores.atlas)
    assert 0.85 < scores.coverage < 0.95


def test_a_large_matrix_has_extras_for_its_latest_year(atlas):
    for relation in ("fitness", "reflections", "product_space"):
        assert atlas.fetch_column(f"select distinct year from {relation}") == [2016]


def test_atlas_exports_give_the_reference_ranking(balassa, shared_data):
    def compute_spearman(file):
        published = pd.read_csv(shared_data / "atlas" / file).query("year == 2019")
        merged = balassa.fetch_frame("from eci").merge(
            published, left_on="location", right_on="country_iso3_code"
        )
        return merged["eci"].corr(merged["eci_hs92"], method="spearman")

    balassa.run("load", "trade", shared_data / "atlas/exports_hs92_2019.parquet")
    ranking = balassa.fetch_column(
        "select location from eci where eci is not null order by eci_rank"
    )
    assert (len(ranking), ranking[:6]) == (160, ["JPN", "TWN", "KOR", "CHE", "SGP", "DEU"])
    unranked = balassa.fetch_column(
        "select location from eci where projected_eci is not null and eci is null "
        "and eci_rank is null"
    )
    assert {"ATA", "SGS", "CCK"} <= set(unranked)
    assert round(compute_spearman("rankings_to_2023.csv"), 3) == 0.986
    opportunities_sql = (
        "select count(*) from ranked_opportunities join products using (dataset, product)"
    )
    assert balassa.fetch_value("select count(*) from products where not is_classified") > 0
    assert balassa.fetch_value(f"{opportunities_sql} where not is_classified") == 0

    balassa.run("build", "--presence", "smooth")
    assert round(compute_spearman("rankings_to_2024.csv"), 3) == 0.993


def test_australian_regions_keep_their_ranking_when_any_one_is_removed(balassa, shared_data):
    path = shared_data / "trade/australia_employment_2021.csv.gz"
    balassa.run("load", "trade", path, "--columns", REGION_COLUMNS)
    scores = balassa.fetch_frame("from eci order by eci_rank").set_index("location")["eci"]
    assert scores.index[0] == "Sydney - City and Inner South"
    assert scores.index[-1].endswith("Wheat Belt")
    diagnostics = "select sign_rule, round(diversity_correlation, 3) from eci_diagnostics"
    assert balassa.fetch_rows(diagnostics) == [("evidence", 0.015)]

    table = pd.read_csv(path, dtype={"indp": str})
    jobs = table.pivot_table("count", "sa4", "indp", aggfunc="sum", fill_value=0)
    jobs = jobs.loc[jobs.any(axis=1), jobs.any()]
    assert set(scores.index) == set(jobs.index)
    assert set(balassa.fetch_column("select distinct product from exports")) == set(jobs.columns)
    for region in jobs.index:
        remaining = jobs.drop(region)
        is_present = remaining * remaining.sum().sum() >= np.outer(
            remaining.sum(axis=1), remaining.sum()
        )
        presence = (is_present & (remaining > 0)).to_numpy(float)
        complexity = eci.compute_complexity(presence, np.ones(len(remaining), dtype=bool))
        subset_eci, unknown = complexity.eci, np.full(len(remaining), np.nan)
        evidence = orientation.compute_correlations(
            subset_eci,
            presence[:, presence.any(axis=0)],
            remaining.sum(axis=1).to_numpy(float),
            unknown,
        ).evidence
        assert abs(evidence) >= orientation.MIN_EVIDENCE
        sign = np.sign(evidence)
        assert np.corrcoef(subset_eci * sign, scores[remaining.index])[0, 1] > 0.9, region


def test_ecomplexity_agrees_after_its_scaling(balassa):
    from ecomplexity import ecomplexity

    trade = generate_trade(1, years=(2019, 2020), locations=30, products=60)
    balassa.load_trade(trade)
    columns = {"time": "year", "loc": "location", "prod": "product", "val": "value"}
    with warnings.catch_warnings(action="ignore"):
        expected = ecomplexity(trade, columns, check_logsupermodularity=False, verbose=False)
    merged = balassa.fetch_frame(
        """select year, location, product, eci, pci_on_eci_scale, sign_rule, diversity_correlation
        from eci join pci using (year) join eci_diagnostics using (year)"""
    ).merge(expected, on=["year", "location", "product"], suffixes=("", "_expected"))
    assert len(merged) == 2 * 30 * 60
    # The package always takes its sign from diversity.
    assert set(merged["sign_rule"]) == {"evidence"}
    scale = np.sqrt(30 / 29) * np.sign(merged["diversity_correlation"])
    np.testing.assert_allclose(merged["eci"] * scale, merged["eci_expected"], atol=1e-9)
    np.testing.assert_allclose(merged["pci_on_eci_scale"] * scale, merged["pci"], atol=1e-9)
