"""GDP results against independently computed values, mostly on the publishers' real files."""

import pandas as pd
import pytest
from gdp_panels import generate_three_groups, to_long_rows
from harness import CliHarness
from pytest import approx

COLUMN = ("--column", "IMF USD (2005 base year)")


@pytest.fixture(scope="module")
def james(shared_data, tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("james"))
    arguments = ("load", "gdp", shared_data / "gdp" / "james_1950_2015.csv", *COLUMN)
    balassa.run(*arguments, "--series", "james")
    balassa.run(*arguments, "--series", "hornung", "--former-states", "keep")
    return balassa


def fetch_default_clusters(balassa, series):
    return balassa.fetch_rows(
        f"""select medoid, size from gdp_cluster_profiles
        where series = '{series}' and is_default and is_best order by cluster"""
    )


def test_james_by_default(james):
    assert james.fetch_rows(
        "select countries, round(mean, 3) from gdp_moments where series = 'james' and year = 2015"
    ) == [(209, 13338.378)]
    assert [size for _, size in fetch_default_clusters(james, "james")] == [67, 79, 63]


def test_a_former_state_counts_beside_its_successor_only_on_request(balassa):
    values = generate_three_groups(years=3, size=2)
    values.columns = pd.Index(["CSK", "CZE", "DEU", "FRA", "JPN", "KEN"], name="location")
    moments_sql = "select countries, mean from gdp_moments where year = 1992"
    balassa.load_gdp(to_long_rows(values))
    assert balassa.fetch_rows(moments_sql) == [(5, approx(values.loc[1992].drop("CSK").mean()))]
    balassa.run("build", "--former-states", "keep")
    assert balassa.fetch_rows(moments_sql) == [(6, approx(values.loc[1992].mean()))]


def test_moments_and_inequality(james):
    assert james.fetch_rows(
        """select year, gdp_moments.countries, round(mean, 3), round(median, 3), round(std, 3),
            round(skewness, 4), round(kurtosis, 4), round(gini, 5), round(entropy, 5),
            round(relative_entropy, 5)
        from gdp_moments join gdp_inequality using (series, year)
        where series = 'hornung' and year in (1950, 2015) order by year"""
    ) == [
        (1950, 210, 3953.851, 954.185, 9563.425, 5.5538, 37.0805, 0.74349, 0.25807, 0.37020),
        (2015, 210, 13287.373, 4608.980, 20635.379, 3.1281, 14.2449, 0.66630, 0.54979, 0.54979),
    ]


def test_rank_correlation(james):
    assert james.fetch_rows(
        """select round(spearman, 5), round(kendall, 5) from gdp_rank_correlation
        where series = 'hornung' and year = 1989 and other_year = 1994"""
    ) == [(0.98466, 0.90130)]


def test_clusters(james):
    assert fetch_default_clusters(james, "hornung") == [("KEN", 67), ("COL", 80), ("GRL", 63)]
    scores = james.fetch_frame("from gdp_cluster_scores where series = 'hornung'").set_index("k")
    assert sorted(scores.index) == [*range(2, 30)]
    assert scores.cost[[3, 5, 11]].tolist() == approx([31.27666, 18.01247, 9.68576], abs=5e-6)
    assert scores.silhouette[3] == approx(0.5699, abs=5e-5)


def test_one_query_joins_eci_to_gdp_and_cluster(james, shared_data):
    james.run("load", "trade", shared_data / "wto" / "exports_2015_2020.xlsx")
    joined = james.fetch_rows(
        """select location, eci, value, cluster from eci join gdp using (year, location)
        join gdp_clusters using (series, location)
        where series = 'james' and gdp.year = 2015 and is_default and is_best order by 1"""
    )
    assert len(joined) > 150
    assert joined == james.fetch_rows(
        """select location, eci, gdp, cluster from location_years
        where dataset = 'wto' and year = 2015 and gdp is not null order by 1"""
    )


@pytest.mark.parametrize("series", ["james", "wdi"])
def test_each_method_gives_a_useful_partition(james, shared_data, series):
    if series == "wdi":
        james.run("load", "gdp", shared_data / "gdp" / "wdi_constant_usd.zip")
    for method in ("affinity-propagation", "markov", "biclustering"):
        james.run("build", "--series", series, "--method", method)
    actual = james.fetch_frame(
        f"""select count(*) as k, min(size) as minimum, max(size) / sum(size) as largest
        from gdp_cluster_profiles where series = '{series}' and is_best group by method"""
    )
    assert len(actual) == 4
    assert (actual.k.between(2, 12) & (actual.minimum > 1) & (actual.largest < 0.6)).all()
    assert james.fetch_value(
        f"""select min(covered) >= 0.9 from (
            select count(*) / any_value(c.year - first_year + 1) as covered
            from gdp_clusters as c join gdp using (series, location)
            where series = '{series}' and is_medoid and gdp.year between first_year and c.year
            group by method, k, location
        )"""
    )


def test_maddison_is_clustered_where_most_countries_have_values(balassa, shared_data):
    balassa.run("load", "gdp", shared_data / "gdp" / "maddison_2020.xlsx")
    [(first_year, year, countries)] = balassa.fetch_rows(
        "select first_year, year, countries from gdp_cluster_scores where is_best"
    )
    assert (first_year, year) == (1950, 2018)
    assert countries > 160
    assert balassa.fetch_value("select count(*) from gdp_rank_correlation") < 1_000_000
