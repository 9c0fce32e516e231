"""Clusterings and their versions, through the command line."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gdp_panels import build_panel, generate_random_panel, generate_three_groups, to_long_rows
from harness import assert_refusal, generate_exports, to_long_table
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from balassa.measures.results import clustering, rank_correlation
from balassa.numerics.income import affinity, markov

DEFAULT_LABELS_SQL = (
    "select cluster from gdp_clusters where is_default and is_best order by location"
)
KEYS_SQL = (
    "select method, distance, first_year, year from gdp_cluster_scores where is_best order by all"
)


def run_diff(balassa, *arguments):
    return json.loads(balassa.run("diff", *arguments, "--format", "json"))


def test_profiles_describe_the_members_inside_the_window(balassa):
    values = generate_random_panel(3)
    balassa.load_gdp(to_long_rows(values), "--clusters", 4, "--no-build")
    balassa.run("build", "--years", "2000:2010")
    condition = "where is_best and first_year = 2000"
    members = balassa.fetch_frame(f"from gdp_clusters {condition}").set_index("location")
    window = values.loc[2000:2010, members.index]
    profiles = balassa.fetch_frame(f"from gdp_cluster_profiles {condition} order by cluster")
    assert profiles["size"].tolist() == np.bincount(members.cluster, minlength=4).tolist()
    assert profiles.medoid.tolist() == [*members[members.is_medoid].sort_values("cluster").index]
    for name, measure in (("gdp", window.mean()), ("aar", window.pct_change().mean())):
        expected = measure.groupby(members.cluster).agg(["mean", "std", "min", "median", "max"])
        assert_allclose(profiles[expected.add_prefix(f"{name}_").columns], expected)


def test_several_clusterings_coexist_with_their_agreement(balassa):
    balassa.load_gdp(to_long_rows(generate_random_panel(4, locations=40)))
    balassa.run("build", "--method", "markov", "--distance", "features")
    balassa.run("build", "--method", "biclustering", "--years", "2000:2030")
    assert balassa.fetch_rows(KEYS_SQL) == [
        ("biclustering", "overlap", 2000, 2015),
        ("k-medoids", "overlap", 1993, 2015),
        ("markov", "features", 1993, 2015),
    ]
    periods = balassa.fetch_frame("from gdp_cluster_periods where is_best order by member_year")
    assert periods.member_year.tolist() == [*range(2000, 2016)]
    assert periods.period.unique().tolist() == [0, 1, 2]

    labels = balassa.fetch_frame("from gdp_clusters where is_best").pivot(
        index="location", columns="method", values="cluster"
    )
    agreement = balassa.fetch_rows(
        "select method, other_method, countries, adjusted_rand from gdp_cluster_agreement"
    )
    assert len(agreement) == 9
    for method, other, countries, index in agreement:
        shared = labels[[method, other]].dropna().to_numpy().T
        assert (countries, index) == pytest.approx((shared.shape[1], adjusted_rand_score(*shared)))

    assert "Nothing to build" in balassa.run(
        "build", "--method", "markov", "--distance", "features"
    )
    assert "Nothing to build" in balassa.run("build", "--method", "k-medoids")
    refusal = balassa.run_refused("build", "--years", "1900:1910")
    assert_refusal(refusal, "year_not_found", "1900-1910")
    balassa.run("drop", "--series", "income", "--added-clusterings", "--yes")
    assert balassa.fetch_rows(KEYS_SQL) == [("k-medoids", "overlap", 1993, 2015)]
    assert balassa.fetch_value("select count(*) from versions where result = 'clustering'") == 1


def test_only_what_depends_on_a_change_is_solved_again(balassa):
    def collect_new_versions(action, *arguments):
        versions_sql = """select result, method, first_year, year, version from versions
            where result in ('clustering', 'rank_correlation')"""
        before = set(balassa.fetch_rows(versions_sql))
        action(*arguments)
        return set(balassa.fetch_rows(versions_sql)) - before

    values = generate_three_groups()
    balassa.load_gdp(to_long_rows(values.loc[:2000]))
    balassa.run("build", "--method", "markov", "--years", "1990:1999")
    assert collect_new_versions(balassa.load_gdp, to_long_rows(values.loc[:2000])) == set()
    assert collect_new_versions(balassa.load_gdp, to_long_rows(values.loc[[2001]])) == {
        ("rank_correlation", None, None, 2001, 1),
        ("clustering", "k-medoids", 1990, 2001, 1),
    }
    assert collect_new_versions(balassa.run, "build", "--clusters", 5) == {
        ("clustering", "k-medoids", 1990, 2001, 2)
    }
    assert collect_new_versions(balassa.load_gdp, to_long_rows(values.loc[[1999]] * 1.1)) == {
        *(("rank_correlation", None, None, year, 2) for year in (1999, 2000, 2001)),
        ("clustering", "k-medoids", 1990, 2001, 3),
        ("clustering", "markov", 1990, 1999, 2),
    }
    assert balassa.fetch_value("select count(*) from gdp_rank_correlation") == 12 * 12
    assert balassa.fetch_column(
        "select k from history.gdp_cluster_scores where is_best and is_default order by version"
    ) == [3, 5, 5]


def test_diff_lists_changes_of_cluster_and_rank(balassa):
    values = generate_three_groups()
    balassa.load_gdp(to_long_rows(values.loc[:2000]))
    assert_refusal(balassa.run_refused("diff", "--series", "income"), "too_few_versions")
    values["land00"] = values["land17"] * 1.01
    values.loc[2001, "land01"] = np.nan
    balassa.load_gdp(to_long_rows(values))
    [change] = run_diff(balassa, "--series", "income")
    assert (change["location"], change["cluster_before"], change["cluster_after"]) == (
        "land00",
        0,
        2,
    )
    balassa.run("build", "--clusters", 2)
    assert {
        (row["k_before"], row["k_after"]) for row in run_diff(balassa, "--versions", "2:1")
    } == {(2, 3)}

    actual = (
        pd.DataFrame(run_diff(balassa, "--years", "1990:2001")).set_index("location").sort_index()
    )
    ranks = values.loc[[1990, 2001]].dropna(axis=1).rank(axis=1, ascending=False)
    assert_allclose(actual.rank_change, (ranks.loc[1990] - ranks.loc[2001]).reindex(actual.index))
    assert_allclose(actual.growth, values.loc[2001] / values.loc[1990] - 1)
    assert_refusal(balassa.run_refused("diff", "--years", "1980:2001"), "year_not_found", 1980)


def test_locations_with_too_few_years_are_excluded(balassa):
    values = generate_three_groups()
    values.loc[:1995, "land00"] = values.loc[1996:, "land01"] = np.nan
    values.loc[1500, "ancient"] = 400
    balassa.load_gdp(to_long_rows(values))
    reasons = dict(balassa.fetch_rows("select location, reason from exclusions"))
    assert reasons.keys() == {"land00", "land01", "ancient"}
    assert "1990-2001: it has values for no more than half" in reasons["land00"]
    assert "1990-2001: it has no value in these years" in reasons["ancient"]
    assert balassa.fetch_column(DEFAULT_LABELS_SQL) == [0] * 4 + [1] * 6 + [2] * 6


def test_too_few_locations_give_a_failure_reason(balassa):
    assert "fewer than 3 locations" in balassa.load_gdp(to_long_rows(build_panel([[1, 2], [2, 3]])))
    output = balassa.load_gdp(to_long_rows(generate_three_groups(size=2)), "--clusters", 11)
    assert "--clusters 11 is more than the number of distinct series" in output
    assert balassa.fetch_column(DEFAULT_LABELS_SQL) == []
    balassa.run("build", "--clusters", "auto")
    assert balassa.fetch_column("select k from gdp_cluster_scores order by k") == [2, 3, 4, 5]


def test_a_failed_clustering_still_lists_its_exclusions(balassa):
    values = generate_three_groups(size=2)
    values.loc[:1998, "land00"] = np.nan
    balassa.load_gdp(to_long_rows(values), "--clusters", 11)
    assert balassa.fetch_column(DEFAULT_LABELS_SQL) == []
    assert balassa.fetch_column("select location from exclusions") == ["land00"]


def test_a_chosen_k_may_exceed_29(balassa):
    balassa.load_gdp(to_long_rows(generate_three_groups(size=12)), "--clusters", 33)
    assert balassa.fetch_column("select k from gdp_cluster_scores order by k") == [
        *range(2, 30),
        33,
    ]
    assert len(set(balassa.fetch_column(DEFAULT_LABELS_SQL))) == 33


@pytest.mark.parametrize(
    ("method", "module"), [("markov", markov), ("affinity-propagation", affinity)]
)
def test_a_run_that_does_not_converge_stores_no_labels(balassa, monkeypatch, method, module):
    monkeypatch.setattr(module, "MAX_ITERATIONS", 2)
    balassa.load_gdp(to_long_rows(generate_random_panel(5)), "--no-build")
    assert "did not converge" in balassa.run("build", "--method", method)
    assert balassa.fetch_column("select distinct method from history.gdp_clusters") == ["k-medoids"]


def test_views_work_when_a_series_exceeds_the_size_limits(balassa, monkeypatch):
    monkeypatch.setattr(clustering, "MAX_LOCATIONS", {"k-medoids": 10, "markov": 10})
    monkeypatch.setattr(rank_correlation, "MAX_YEARS", 5)
    output = balassa.load_gdp(to_long_rows(generate_three_groups()))
    assert "18 locations are more than the limit of 10" in output
    assert "years are more than the limit of 5" in output
    refusal = balassa.run_refused("build", "--method", "markov")
    assert_refusal(refusal, "panel_too_large", "markov", "limit of 10")
    assert balassa.fetch_value("select count(*) from gdp_moments") == 12


def test_location_years_joins_trade_to_the_default_series(balassa):
    values = generate_three_groups()
    balassa.load_gdp(to_long_rows(values))
    balassa.load_gdp(to_long_rows(values * 2), series="other")
    assert balassa.fetch_rows(
        "select dataset, series, count(gdp) from location_years group by all"
    ) == [(None, "income", values.size)]
    exports, exporters = generate_exports(0), [*values.columns[:11], "nowhere"]
    for year in (2001, 2005):
        balassa.load_trade(to_long_table(exports, year, exporters))
    assert balassa.fetch_value("select count(*) from location_years") == values.size + 1 + 12
    actual = balassa.fetch_frame(
        "from location_years where dataset = 'trade' and year = 2001 order by all"
    )
    assert_allclose(actual.exports, exports.sum(axis=1))
    assert_allclose(actual.gdp, values.loc[2001].reindex(exporters))
    assert actual.eci.tolist() == balassa.fetch_column(
        "select eci from eci where year = 2001 order by location"
    )
    assert balassa.fetch_column(
        "select cluster from location_years where year = 2005 order by location"
    ) == [0] * 6 + [1] * 5 + [None]
    assert balassa.fetch_rows("select series, is_default, years from series order by all") == [
        ("income", True, 12),
        ("other", False, 12),
    ]
    assert balassa.fetch_rows("select first_year, years, locations from datasets") == [
        (2001, 2, 12)
    ]

    out_of_date_sql = "select distinct year from location_years where is_out_of_date"
    assert balassa.fetch_column(out_of_date_sql) == []
    balassa.load_trade(to_long_table(generate_exports(1), 2005, exporters), "--no-build")
    assert balassa.fetch_column(out_of_date_sql) == [2005]
    balassa.load_gdp(to_long_rows(values * 3), "--no-build")
    assert len(balassa.fetch_column(out_of_date_sql)) == 13


def test_clustering_does_not_alter_the_host_program_imports():
    """Hiding scikit-learn from kmedoids would strip its estimator of its base class."""
    script = (
        "import sys, numpy; from balassa.numerics.income.medoids import fit_k_medoids;"
        "assert len(set(fit_k_medoids(1 - numpy.eye(4), 2))) == 2 and 'sklearn' not in sys.modules;"
        "import kmedoids, sklearn.base;"
        "assert kmedoids.fasterpam(1 - numpy.eye(4), 2).loss == 2;"
        "assert issubclass(kmedoids.KMedoids, sklearn.base.BaseEstimator)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
