"""Rank correlations, distances and clustering, against SciPy, scikit-learn and brute force."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from gdp_panels import generate_random_panel, generate_three_groups
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial import distance
from sklearn.metrics import silhouette_samples

from balassa.numerics.income import cluster_sample, distances, partitions, rank_correlation

METHODS = ["k-medoids", "affinity-propagation", "markov", "biclustering"]
DISTANCES = ["overlap", "l1", "l2", "correlation", "features"]


def run_clustering(values, method="k-medoids", name="overlap"):
    """Return the sample, the clustering, and the best labels in the order of `values`."""
    values = np.asarray(values, dtype=float)
    sample = cluster_sample.build_sample(values, np.arange(values.shape[1]), name, {})
    clustering = partitions.cluster_sample(sample, method, None, lambda share: None)
    [best] = [partition for partition in clustering.partitions if partition.k == clustering.best_k]
    return sample, clustering, best.labels[sample.rows.argsort()]


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=7),
        elements=st.sampled_from([1.0, 2.0, 3.0, 5.0, np.nan]),
        fill=st.nothing(),
    )
)
def test_rank_correlations_match_scipy(values):
    results = rank_correlation.compute_rank_correlations(values, np.arange(len(values)))
    for row, actual in enumerate(results):
        for other in range(row + 1):
            pair = values[[row, other]]
            pair = pair[:, ~np.isnan(pair).any(axis=0)]
            expected = [np.nan, np.nan]
            if min(len(set(side)) for side in pair) > 1:
                expected = [stats.spearmanr(*pair).statistic, stats.kendalltau(*pair).statistic]
            assert actual.locations[other] == pair.shape[1]
            assert_allclose([actual.spearman[other], actual.kendall[other]], expected, atol=1e-12)


@pytest.mark.parametrize("name", DISTANCES[:4])
def test_distances_use_shared_years(name):
    values = generate_random_panel(1).T.to_numpy()
    actual = distances.compute_distances(name, values, np.arange(values.shape[1]))
    for pair in combinations(range(len(values)), 2):
        is_shared = ~np.isnan(values[[*pair]]).any(axis=0)
        left, right = values[[*pair]][:, is_shared]
        expected = {
            "overlap": 1 - 2 * left @ right / (left @ left + right @ right),
            "l1": distance.cityblock(left, right) / is_shared.mean(),
            "l2": distance.euclidean(left, right) / is_shared.mean() ** 0.5,
            "correlation": distance.correlation(left, right),
        }
        assert actual[pair] == actual[pair[::-1]] == pytest.approx(expected[name])


def test_features_distance_matches_scipy():
    panel = generate_random_panel(2)
    features = []
    for location in panel:
        logs = np.log(panel[location].dropna())
        parabola, [[squares], *_] = np.polynomial.Polynomial.fit(logs.index, logs, 2, full=True)
        slope = stats.linregress(logs.index, logs).slope
        curvature = parabola.convert().coef[2]
        features.append([logs.mean(), slope, curvature, (squares / (len(logs) - 3)) ** 0.5])
    actual = distances.compute_distances("features", panel.T.to_numpy(), panel.index.to_numpy())
    assert_allclose(distance.squareform(actual), distance.pdist(stats.zscore(features, ddof=1)))


def compute_edit_distance(left, right):
    costs = list(range(len(right) + 1))
    for row, token in enumerate(left, 1):
        previous, costs = costs, [row]
        for column, other in enumerate(right):
            costs.append(
                min(costs[-1] + 1, previous[column + 1] + 1, previous[column] + (token != other))
            )
    return costs[-1]


def test_tokens_distance_is_edit_distance_over_shared_years():
    panel = 100 * generate_random_panel(5, locations=9)
    growth = (panel / panel.shift() - 1).round(9)
    tokens = growth.apply(pd.cut, bins=[-1, 0, 0.02, 0.05, np.inf], right=False, labels=False)
    actual = distances.compute_distances("tokens", panel.T.to_numpy(), panel.index.to_numpy())
    for pair in combinations(range(9), 2):
        left, right = tokens.iloc[:, [*pair]].dropna().T.to_numpy()
        assert actual[pair] == pytest.approx(compute_edit_distance(left, right) / len(left))


def test_tokens_distance_clusters_by_growth_pattern_not_level():
    rates = np.array([[0.08] * 5 + [-0.03] * 5, [-0.03] * 5 + [0.08] * 5, [0.02] * 10])
    paths = np.insert(1 + rates, 0, 1, axis=1).cumprod(axis=1)
    labels = run_clustering(
        np.vstack([paths * level for level in (300, 7000, 90_000)]), name="tokens"
    )[2]
    assert len(set(labels)) == 3
    assert (labels.reshape(3, 3) == labels[:3]).all()


@pytest.mark.parametrize("seed", range(3))
def test_k_medoids_matches_exhaustive_search_and_sklearn_silhouettes(seed):
    values = generate_random_panel(seed, locations=10).bfill().ffill().T.to_numpy()
    sample, clustering, _ = run_clustering(values, name="l1")
    matrix = distances.compute_distances("l1", values[sample.rows], np.arange(values.shape[1]))
    assert [partition.k for partition in clustering.partitions] == [*range(2, 10)]
    for partition in clustering.partitions:
        choices = combinations(range(10), partition.k)
        min_cost = min(matrix[[*medoids]].min(axis=0).sum() for medoids in choices)
        assert partition.cost == pytest.approx(min_cost)
        expected = silhouette_samples(matrix, partition.labels, metric="precomputed")
        assert_allclose(partition.silhouettes, expected, atol=1e-8)
        assert (np.diff(np.nanmean(sample.values[partition.medoids], axis=1)) >= 0).all()


@pytest.mark.parametrize("name", DISTANCES)
@pytest.mark.parametrize("method", METHODS)
def test_method_recovers_groups_in_any_row_order_and_unit(method, name):
    values = generate_three_groups().T.to_numpy()
    order = np.random.default_rng(0).permutation(len(values))
    expected = np.repeat([0, 1, 2], 6)
    assert_array_equal(run_clustering(values, method, name)[2], expected)
    assert_array_equal(run_clustering(values[order] / 3e7, method, name)[2], expected[order])


@pytest.mark.parametrize("method", METHODS[:3])
def test_short_series_is_assigned_but_never_a_medoid(method):
    """The short series is equally near two groups that differ only before it starts."""
    paths = [[500] * 11, [1000] * 5 + [10_000] * 6, [10_000] * 11]
    complete = np.repeat(paths, 5, axis=0) * np.tile([1, 1.01, 1.02, 1.03, 1.04], 3)[:, None]
    sample, clustering, labels = run_clustering([*complete, [np.nan] * 5 + [10_150] * 6], method)
    assert_array_equal(labels[:15], np.repeat([0, 1, 2], 5))
    for partition in clustering.partitions:
        assert 15 not in sample.rows[partition.medoids]
        nearest = sample.unit * sample.distances[sample.rows == 15][0, partition.medoids].min()
        assert partition.medoid_distances[sample.rows == 15] == pytest.approx(nearest)


def test_sample_without_medoid_candidates_raises():
    values = generate_three_groups().T.to_numpy().copy()
    values[::2, :3] = values[1::2, -3:] = np.nan
    with pytest.raises(cluster_sample.ClusteringError, match="90% of the years"):
        run_clustering(values)


def test_elbow_equals_true_cluster_count():
    assert run_clustering(generate_three_groups().T)[1].elbow_k == 3


@pytest.mark.parametrize("method", METHODS)
def test_identical_series_share_a_cluster(method):
    _, clustering, labels = run_clustering(
        generate_three_groups(size=1).T.to_numpy().repeat(4, axis=0), method
    )
    assert (labels.reshape(3, 4) == labels[::4, None]).all()
    assert all(np.isfinite(partition.silhouettes).all() for partition in clustering.partitions)
    assert max(partition.k for partition in clustering.partitions) <= 3


@pytest.mark.parametrize("name", DISTANCES)
def test_sample_of_identical_series_raises(name):
    with pytest.raises(cluster_sample.ClusteringError, match="all series are the same"):
        run_clustering(np.tile([0.1, 0.3, 0.7, 0.9], (5, 1)), name=name)


def test_rounding_errors_are_not_clustered():
    proportional = np.outer([0.1, 0.7, 3.3, 9.1], [1.1, 1.3, 1.7, 2.9])
    with pytest.raises(cluster_sample.ClusteringError, match="all series are the same"):
        run_clustering(proportional, name="correlation")
    with pytest.raises(cluster_sample.ClusteringError, match="grow alike"):
        run_clustering(proportional, "biclustering")


def test_constant_series_is_excluded_from_correlation_distance():
    values = np.vstack([generate_three_groups().T, np.full(12, 0.1)])
    exclusions = {}
    sample = cluster_sample.build_sample(values, np.arange(12), "correlation", exclusions)
    assert list(exclusions) == [18]
    assert np.isfinite(sample.distances).all()


def test_single_cluster_raises():
    with pytest.raises(cluster_sample.ClusteringError, match="one cluster"):
        run_clustering(generate_random_panel(4).loc[1993:].T, "markov", "features")
