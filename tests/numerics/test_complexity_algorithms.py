"""Reflections, fitness, the product space and intervals, against reference implementations."""

from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from harness import generate_exports, generate_trade, raises_refusal, to_long_table
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import connected_components

from balassa import solve
from balassa.measures import year_builder
from balassa.measures.inputs import year_reader
from balassa.numerics.complexity import bootstrap, eci, fitness, lanczos, reflections
from balassa.numerics.relatedness import backbone

SEEDS = st.integers(0, 10**6)


def read_presence(warehouse):
    return warehouse.table("rca").pivot(index="location", columns="product", values="mcp").values


def iterate_reference_fitness(matrix, iterations, start=None):
    """Return fitness and complexity by the iteration of Tacchella et al., from `start` or ones."""
    locations, products = start or (np.ones(matrix.shape[0]), np.ones(matrix.shape[1]))
    for _ in range(iterations):
        locations, products = matrix @ products, 1 / (matrix.T @ (1 / locations))
        locations = np.maximum(locations / locations.mean(), 1e-200)
        products = products / products.mean()
    return locations, products


def test_reflections_match_exact_averages_and_converge_to_eci():
    warehouse = solve(generate_trade(1))
    matrix = read_presence(warehouse).astype(int).astype(object)
    degrees = (matrix.sum(axis=1) * Fraction(1), matrix.sum(axis=0) * Fraction(1))
    tables = [
        warehouse.table("reflections").sort_values("location"),
        warehouse.table("product_reflections").sort_values("product"),
    ]
    expected = degrees
    for step in range(51):
        for values, table in zip(expected, tables, strict=True):
            rows = table[table["step"] == step]
            centred = (values - values.sum() / len(values)).astype(float)
            assert_allclose(rows["value"], values.astype(float), rtol=1e-12)
            assert_allclose(rows["score"], centred / centred.std(ddof=1), atol=1e-9)
        expected = (matrix @ expected[1] / degrees[0], expected[0] @ matrix / degrees[1])
    last_step = tables[0].query("step == 50").merge(warehouse.table("eci"), on="location")
    assert abs(last_step.score.corr(last_step.eci, min_periods=12)) > 1 - 1e-9


def test_constant_reflections_have_no_score():
    matrix = np.array([[1.0, 1, 0, 0], [0, 1, 1, 0], [0, 1, 0, 1]])
    locations, _ = reflections.compute_reflections(matrix)
    assert np.isnan(locations.scores).all()
    assert (locations.values == 2).all()


@pytest.mark.filterwarnings("error")
def test_reflections_of_single_product_alternate_between_degrees():
    locations, products = reflections.compute_reflections(np.ones((4, 1)))
    assert_array_equal(locations.values[:4], np.tile([[1.0], [4.0]], (2, 4)))
    assert_array_equal(products.values[:4, 0], [4, 1, 4, 1])


def test_stored_fitness_matches_reference_limit():
    warehouse = solve(generate_trade(2))
    locations, products = iterate_reference_fitness(read_presence(warehouse), 2000)
    actual = warehouse.table("fitness").sort_values("location")
    assert set(actual.outcome) == {"converged"}
    assert_allclose(actual.fitness, locations, rtol=1e-8)
    expected_ranks = actual.fitness.round(9).rank("index", "min", ascending=False)
    assert list(actual.fitness_rank) == list(expected_ranks)
    complexity = warehouse.table("product_fitness").sort_values("product").complexity
    assert_allclose(complexity, products, rtol=1e-8)


@settings(max_examples=30)
@given(SEEDS, st.sampled_from([(5, 7), (7, 5), (7, 16), (11, 3)]))
def test_fitness_is_zero_exactly_where_reference_iteration_vanishes(seed, shape):
    # With coprime dimensions, a value that vanishes does so geometrically.
    rng = np.random.default_rng(seed)
    matrix = 1.0 * (rng.random(shape) < np.linspace(0.15, 0.8, shape[0])[:, None])
    assume(matrix.any(axis=0).all() and connected_components(matrix @ matrix.T)[0] == 1)
    result = fitness.compute_fitness(matrix)
    assert result.outcome != "not converged"
    assume(result.outcome != "no unique limit")
    halfway = iterate_reference_fitness(matrix, 2000)
    locations, products = iterate_reference_fitness(matrix, 2000, halfway)
    is_vanishing = (locations < 0.8 * halfway[0]) | (locations < 1e-100)
    assert list(result.locations == 0) == list(is_vanishing)
    assert (result.outcome == "converged") == (not is_vanishing.any())
    is_slow = (is_vanishing & (locations > 1e-9)).any()
    assert_allclose(result.locations, locations, atol=0.03 if is_slow else 1e-6)
    assert_allclose(result.products, products, atol=0.03 if is_slow else 1e-6)


def test_slowly_vanishing_fitness_is_not_reported_as_converged():
    actual = (
        solve(to_long_table(np.tri(4)), presence="given").table("fitness").sort_values("location")
    )
    assert actual.fitness.to_list() == [0, 0, 0, 4]
    assert actual.fitness_rank.to_list() == [2, 2, 2, 1]
    assert set(actual.outcome) == {"some values run to zero"}


def test_fitness_without_unique_limit_is_nan():
    matrix = np.array([[1.0, 1, 1, 0, 0], [1, 0, 0, 1, 1], [1, 0, 0, 0, 0]])
    result = fitness.compute_fitness(matrix)
    assert result.outcome == "no unique limit"
    assert np.isnan(result.locations).all()


def test_unconverged_fitness_is_stored_as_null(monkeypatch):
    monkeypatch.setattr(fitness, "MAX_ITERATIONS", 10)
    warehouse = solve(to_long_table(np.tri(4)), presence="given")
    sql = "select distinct fitness is null, fitness_rank is null, outcome from fitness"
    assert warehouse.query(sql).values.tolist() == [[True, True, "not converged"]]


@settings(max_examples=150)
@given(
    SEEDS, st.integers(2, 12), st.integers(2, 60), st.sampled_from([0.1, 0.3, 0.7]), st.booleans()
)
def test_backbone_is_kruskal_forest_plus_five_neighbours(
    seed, location_count, product_count, density, is_smooth
):
    rng = np.random.default_rng(seed)
    matrix = 1.0 * (rng.random((location_count, product_count)) < density)
    if is_smooth:
        matrix *= rng.integers(1, 4, matrix.shape) / 4
    cooccurrence, ubiquity = matrix.T @ matrix, matrix.sum(axis=0)
    proximity = {
        (first, second): cooccurrence[first, second] / max(ubiquity[first], ubiquity[second])
        for first, second in combinations(range(product_count), 2)
        if cooccurrence[first, second]
    }
    sorted_pairs = sorted(proximity, key=lambda pair: (-proximity[pair], pair))
    components, nearest = DisjointSet(range(product_count)), set()
    forest = {pair for pair in sorted_pairs if components.merge(*pair)}
    for product in range(product_count):
        nearest.update([pair for pair in sorted_pairs if product in pair][:5])

    with patch.object(backbone, "_BLOCK_SIZE", 7):
        edges = backbone.compute_backbone(matrix)
    pairs = list(zip(edges.first, edges.second, strict=True))
    assert pairs == sorted(forest | nearest)
    assert list(edges.is_in_tree) == [pair in forest for pair in pairs]
    assert list(edges.is_nearest) == [pair in nearest for pair in pairs]
    assert_allclose(edges.proximity, [proximity[pair] for pair in pairs])


def test_product_space_is_independent_of_load_order():
    trade, earlier = generate_trade(3), generate_trade(3, years=[2019])
    warehouse = solve(trade, dataset="a")
    warehouse.load_trade(earlier[earlier["product"] > "good001"], dataset="b")
    warehouse.load_trade(trade, dataset="b")
    sql = "select product, other_product, is_in_tree from product_space where year = 2020"
    first, second = (warehouse.query(f"{sql} and dataset = '{name}' order by all") for name in "ab")
    assert first.values.tolist() == second.values.tolist()
    assert first.is_in_tree.sum() == 19
    errors = warehouse.query(
        """select max(abs(product_space.proximity - proximity.proximity)) as max_error
        from product_space join proximity using (dataset, year, product, other_product)"""
    )
    assert errors.max_error.item() < 1e-12


def test_large_matrix_has_extras_for_latest_year_only(monkeypatch):
    def read_years():
        return sorted(
            set(warehouse.table("fitness").year) & set(warehouse.table("product_space").year)
        )

    monkeypatch.setattr(year_builder, "SMALL_MATRIX_CELLS", 100)
    warehouse = solve(generate_trade(4, years=(2018, 2019)), dataset="trade")
    assert read_years() == [2019]
    warehouse.load_trade(generate_trade(4, years=[2020]), dataset="trade")
    assert read_years() == [2020]
    warehouse.drop(load=2)
    assert read_years() == [2019]
    warehouse.build(extras="all", intervals=True)
    assert read_years() == [2018, 2019]
    assert {*warehouse.table("eci").version, *warehouse.table("eci_intervals").version} == {1}


def test_intervals_match_reference_bootstrap():
    warehouse = solve(generate_trade(5, locations=15, products=120))
    assert warehouse.table("eci_intervals").empty
    warehouse.build(intervals=True)
    actual = warehouse.table("eci_intervals").sort_values("location")
    matrix, scores = read_presence(warehouse), actual.eci.to_numpy()
    rng, draws = np.random.default_rng(0), []
    for _ in range(2000):
        sample = matrix[:, rng.integers(matrix.shape[1], size=matrix.shape[1])]
        values, vectors = np.linalg.eig(
            sample / sample.sum(1)[:, None] @ (sample / sample.sum(0)).T
        )
        vector = vectors[:, np.argsort(values)[-2]].real
        vector = (vector - vector.mean()) / vector.std(ddof=1)
        draws.append(vector * np.sign(vector @ scores))
    ranks = np.argsort(np.argsort(-np.array(draws))) + 1
    # A 2.5% quantile of 200 draws has a standard error of 0.19 standard deviations.
    for expected, columns, tolerance in (
        (draws, ["eci_lower", "eci_upper"], 0),
        (ranks, ["best_rank", "worst_rank"], 1),
    ):
        errors = actual[columns].to_numpy().T - np.quantile(expected, [0.025, 0.975], axis=0)
        assert (np.abs(errors) <= 0.75 * np.std(expected, axis=0) + tolerance).all()


def test_location_absent_from_some_draws_does_not_shift_other_ranks():
    matrix = np.tri(6).repeat(10, axis=1)
    matrix[0, 1:] = 0
    warehouse = solve(to_long_table(matrix), presence="given", intervals=True)
    actual = warehouse.table("eci_intervals").sort_values("location")
    assert 100 < actual.draws.iloc[0] < 150
    assert actual.eci_rank.between(actual.best_rank, actual.worst_rank).all()


@pytest.mark.parametrize("presence", ["rca", "smooth"])
def test_intervals_and_fitness_are_independent_of_labels_and_row_order(presence):
    exports, rng = generate_exports(6), np.random.default_rng(6)
    order = rng.permutation(len(exports))
    shuffled = to_long_table(rng.permutation(exports[order], axis=1)).sample(frac=1, random_state=0)
    warehouses = [
        solve(table, intervals=True, presence=presence)
        for table in (to_long_table(exports), shuffled)
    ]
    for relation, columns in {
        "eci_intervals": ["eci_lower", "eci_upper", "best_rank", "worst_rank", "draws"],
        "fitness": ["fitness", "fitness_rank"],
    }.items():
        expected, actual = (
            warehouse.table(relation).sort_values("location")[columns].to_numpy(float)
            for warehouse in warehouses
        )
        assert_allclose(actual, expected[order], atol=1e-8)


@pytest.mark.parametrize(
    ("shape", "density"), [((70, 150), 0.3), ((150, 70), 0.3), ((70, 90), 0.04)]
)
def test_lanczos_draws_match_direct_solver(shape, density, monkeypatch):
    """Many draws of the sparse matrix are disconnected, or have empty rows."""
    matrix = (np.random.default_rng(1).random(shape) < density).astype(float)
    complexity = eci.compute_complexity(matrix, np.ones(len(matrix), dtype=bool))
    rows, columns = ~np.isnan(complexity.eci), ~np.isnan(complexity.pci)
    inputs = matrix[rows][:, columns], complexity.eci[rows], complexity.pci[columns]
    monkeypatch.setattr(bootstrap, "DRAW_COUNT", 60)
    with patch.object(eci, "compute_complexity", wraps=eci.compute_complexity) as direct_solver:
        actual = bootstrap.compute_intervals(*inputs)
    assert direct_solver.call_count < 60
    monkeypatch.setattr(lanczos, "_MIN_SIZE", 1000)
    for name, expected in vars(bootstrap.compute_intervals(*inputs)).items():
        assert_allclose(getattr(actual, name), expected, atol=1e-9)


def test_large_sparse_matrix_is_refused(monkeypatch):
    monkeypatch.setattr(year_reader, "MAX_SPARSE_CELLS", 10_000)
    with raises_refusal("matrix_too_large", "10,000 cells", "1%"):
        solve(to_long_table(np.eye(150)).query("value > 0"))
    assert len(solve(to_long_table(generate_exports(1, 110, 110))).table("eci")) == 110
