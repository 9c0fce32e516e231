"""ECI, PCI and the outlook measures against their textbook formulas, and degenerate matrices."""

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from harness import generate_exports, to_long_table
from hypothesis import given, settings
from hypothesis import strategies as st

from balassa import Warehouse, solve
from balassa.numerics.complexity import eci
from balassa.numerics.relatedness import outlook

TRIANGLE = np.tril(np.ones((4, 4)))[::-1]
TRIANGLE_ECI = [1.1619, 0.3873, -0.3873, -1.1619]


def compute_z_scores(values):
    return (values - values.mean()) / values.std(ddof=1)


def generate_presence(seed, location_count, product_count, is_smooth=False):
    exports = generate_exports(seed, location_count, product_count) + 1
    rca = exports / exports.sum(axis=1, keepdims=True) / (exports.sum(axis=0) / exports.sum())
    return rca / (1 + rca) if is_smooth else (rca >= 1).astype(float)


def solve_matrix(matrix, **options):
    return solve(to_long_table(matrix), presence="given", **options)


def test_triangular_matrix_has_known_eci_and_pci():
    warehouse = solve_matrix(TRIANGLE)
    locations = warehouse.table("eci").sort_values("location")
    assert locations.eci.to_list() == pytest.approx(TRIANGLE_ECI, abs=1e-4)
    products = warehouse.table("pci").sort_values("product")
    assert products.pci.to_list() == pytest.approx(TRIANGLE_ECI[::-1], abs=1e-4)
    expected = [-1.162, 0.387, 1.936, 3.486]
    assert products.pci_on_eci_scale.to_list() == pytest.approx(expected, abs=1e-3)
    assert warehouse.table("eci_diagnostics").sign_rule.item() == "evidence"


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.sampled_from([(20, 30), (40, 15), (25, 700)]), st.booleans())
def test_measures_match_textbook_formulas(seed, shape, is_smooth):
    presence = generate_presence(seed, *shape, is_smooth)
    is_ranked = np.arange(len(presence)) % 7 > 0
    presence = presence[:, is_ranked @ presence > 0]
    ranked = presence[is_ranked]
    complexity = eci.compute_complexity(presence, is_ranked)
    actual = outlook.compute_outlook(presence, is_ranked, complexity)

    diversity, ubiquity = ranked.sum(axis=1), ranked.sum(axis=0)
    values, vectors = np.linalg.eig(ranked / diversity[:, None] @ (ranked / ubiquity).T)
    vector = vectors[:, np.argsort(-values.real)[1]].real
    vector *= np.sign(vector @ complexity.eci[is_ranked])
    product_vector = vector @ ranked / ubiquity
    assert complexity.eci[is_ranked] == pytest.approx(compute_z_scores(vector), abs=1e-8)
    assert complexity.projected_eci[is_ranked] == pytest.approx(compute_z_scores(vector), abs=1e-8)
    assert complexity.pci == pytest.approx(compute_z_scores(product_vector), abs=1e-8)

    proximity = ranked.T @ ranked / np.maximum.outer(ubiquity, ubiquity)
    np.fill_diagonal(proximity, 0)
    density = presence @ proximity / proximity.sum(axis=0)
    cog = (1 - presence) * (
        (1 - presence) * compute_z_scores(product_vector) / proximity.sum(axis=0) @ proximity
    )
    np.testing.assert_allclose(actual.density, density[:, actual.columns], atol=1e-10)
    np.testing.assert_allclose(actual.cog, cog[:, actual.columns], atol=1e-8)
    coi = compute_z_scores((density * (1 - presence) @ product_vector)[is_ranked])
    assert actual.coi[is_ranked] == pytest.approx(coi, abs=1e-8)


def test_partial_eigensolver_matches_full_eigensolver(monkeypatch):
    presence, is_ranked = generate_presence(1, 30, 50), np.ones(30, dtype=bool)
    full = eci.compute_complexity(presence, is_ranked)
    monkeypatch.setattr(eci, "_PARTIAL_SOLVE_SIZE", 20)
    assert eci.compute_complexity(presence, is_ranked).eci == pytest.approx(full.eci)


def test_outlook_matches_formulas_across_row_batches():
    matrix = (np.random.default_rng(2).random((600, 30)) < 0.3).astype(float)
    complexity = eci.compute_complexity(matrix, np.ones(600, dtype=bool))
    actual = outlook.compute_outlook(matrix, np.ones(600, dtype=bool), complexity)
    proximity = matrix.T @ matrix / np.maximum.outer(matrix.sum(0), matrix.sum(0))
    np.fill_diagonal(proximity, 0)
    cog = (1 - matrix) * (((1 - matrix) * complexity.pci / proximity.sum(0)) @ proximity)
    density = matrix @ proximity / proximity.sum(0)
    np.testing.assert_allclose(actual.density, density[:, actual.columns])
    np.testing.assert_allclose(actual.cog, cog[:, actual.columns], atol=1e-12)


def test_eci_solves_relaxed_normalized_cut():
    presence = generate_presence(2, 15, 40)
    warehouse = solve_matrix(presence, complex_end="place014")
    similarity = presence / presence.sum(axis=0) @ presence.T
    degree = np.diag(similarity.sum(axis=1))
    values, vectors = scipy.linalg.eigh(degree - similarity, degree)

    stored = warehouse.table("eci").sort_values("location")
    vector = vectors[:, 1] * np.sign(vectors[:, 1] @ stored.eci)
    assert stored.eci.to_list() == pytest.approx(compute_z_scores(vector))
    assert stored.cut_side.to_list() == list(np.sign(vector))
    upper = vector > 0
    cut = similarity[upper][:, ~upper].sum()
    [diagnostics] = warehouse.table("eci_diagnostics").itertuples()
    expected_cut = cut / degree[upper].sum() + cut / degree[~upper].sum()
    assert diagnostics.normalized_cut == pytest.approx(expected_cut)
    assert diagnostics.spectral_gap == pytest.approx(values[2] - values[1])
    eigenvalues = warehouse.table("eigenvalues").sort_values("position").eigenvalue
    assert eigenvalues.to_list() == pytest.approx(1 - values[:10])


@pytest.mark.parametrize(
    ("corner", "reason"), [(0, "present in"), (1, "disconnected")], ids=["empty", "disconnected"]
)
def test_empty_or_disconnected_component_is_excluded(corner, reason):
    warehouse = solve_matrix(scipy.linalg.block_diag(TRIANGLE, [[corner]]))
    *scores, excluded_score = warehouse.table("eci").sort_values("location").eci
    assert scores == pytest.approx(TRIANGLE_ECI, abs=1e-4)
    assert pd.isna(excluded_score)
    exclusions = warehouse.table("exclusions")
    assert {*exclusions.location.dropna(), *exclusions["product"].dropna()} == {
        "place004",
        "good004",
    }
    assert exclusions.reason.str.contains(reason).all()


def test_ubiquity_determines_sign_if_diversity_is_constant():
    warehouse = solve_matrix([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 1]])
    [diagnostics] = warehouse.table("eci_diagnostics").itertuples()
    assert diagnostics.sign_rule == "evidence"
    assert pd.isna(diagnostics.diversity_correlation)
    assert warehouse.table("eci").sort_values("location").eci_rank.to_list() == [3, 3, 2, 1]


@pytest.mark.parametrize(
    ("matrix", "reason"),
    [
        (np.ones((4, 4)), "same products"),
        (np.eye(4), "no two ranked locations"),
        (1 - np.eye(4), "tied"),
        (scipy.linalg.block_diag(TRIANGLE, TRIANGLE), "parts of equal size"),
        ([[1, 1, 0], [0, 1, 1], [0, 1, 1], [1, 1, 0]], "which end"),
        (np.tri(3), "--reference"),
        (scipy.linalg.block_diag(np.tri(3), np.tri(2)), "--reference"),
    ],
)
def test_unsolvable_year_records_reason_and_other_years_are_solved(matrix, reason):
    panel = pd.concat([to_long_table(matrix, 2019), to_long_table(TRIANGLE, 2020)])
    warehouse = Warehouse()
    result = warehouse.load_trade(panel, dataset="trade", presence="given")
    assert reason in " ".join([*result.lines, *result.notices])
    assert reason in warehouse.table("versions", year=2019, result="complexity").outcome.item()
    assert warehouse.table("eci").groupby("year").eci.count().to_dict() == {2019: 0, 2020: 4}
