"""ECI and PCI: the second eigenvectors of the location and product transition matrices."""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.linalg import eigh

from balassa.numerics.arrays import BoolArray, FloatArray
from balassa.numerics.complexity.components import UnsolvableError, find_largest_component
from balassa.numerics.statistics import TOLERANCE, compute_z_scores, divide_or_nan, scatter_values

LEADING_EIGENVALUES = 10
# From this matrix size, SciPy's partial eigensolver saves more time than its import takes.
_PARTIAL_SOLVE_SIZE = 1200
# Rounding cannot change the sign of a larger z-score.
_MIN_SIGNED_SCORE = 1e-4


@dataclass(frozen=True)
class Complexity:
    """Vectors over all locations or products of the matrix, NaN outside the solved component."""

    eci: FloatArray
    projected_eci: FloatArray
    pci: FloatArray
    pci_on_eci_scale: FloatArray
    location_vector: FloatArray
    product_vector: FloatArray
    eigenvalues: FloatArray

    @property
    def spectral_gap(self) -> float:
        return float(self.eigenvalues[1] - self.eigenvalues[2:3].sum())

    def apply_sign(self, sign: int) -> Complexity:
        """Return the solution with every vector of scores multiplied by `sign`."""
        vectors = vars(self).keys() - {"eigenvalues"}
        return replace(self, **{name: sign * getattr(self, name) for name in vectors})


def compute_complexity(presence: FloatArray, is_ranked: BoolArray) -> Complexity:
    """Solve the largest connected component of the ranked rows, and project the other rows.

    The sign is deterministic but arbitrary: `orientation` decides which end is complex.
    """
    rows, columns = find_largest_component(presence, is_ranked)
    all_rows = presence if columns.all() else presence[:, columns]
    matrix = all_rows if rows.all() else all_rows[rows]
    ubiquity = matrix.sum(axis=0)

    eigenvalues, location_vector = _compute_second_eigenvector(matrix, ubiquity)
    scores = compute_z_scores(location_vector)
    location_vector *= np.sign(scores[np.abs(scores) > _MIN_SIGNED_SCORE][0])
    product_vector = location_vector @ matrix / ubiquity
    scaled_pci = compute_z_scores(product_vector / eigenvalues[1], location_vector)
    return Complexity(
        eci=scatter_values(compute_z_scores(location_vector), rows),
        projected_eci=divide_or_nan(all_rows @ scaled_pci, all_rows.sum(axis=1)),
        pci=scatter_values(compute_z_scores(product_vector), columns),
        pci_on_eci_scale=scatter_values(scaled_pci, columns),
        location_vector=scatter_values(location_vector, rows),
        product_vector=scatter_values(product_vector, columns),
        eigenvalues=eigenvalues,
    )


def assign_cut_sides(eigenvector: FloatArray) -> FloatArray:
    """Return 1 for each positive entry, −1 for each negative or zero one, and NaN for NaN."""
    sides = np.where(eigenvector > TOLERANCE * np.nanstd(eigenvector), 1, -1)
    return np.where(np.isnan(eigenvector), np.nan, sides)


def _compute_second_eigenvector(
    matrix: FloatArray, ubiquity: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the leading eigenvalues and the location vector, from the smaller symmetric form."""
    root_diversity = np.sqrt(matrix.sum(axis=1))
    scaled = matrix / np.sqrt(ubiquity)
    scaled /= root_diversity[:, None]
    is_wide = matrix.shape[0] <= matrix.shape[1]
    values, vectors = _compute_eigenpairs(scaled @ scaled.T if is_wide else scaled.T @ scaled)
    if len(values) < 2 or values[1] < TOLERANCE:
        raise UnsolvableError("all ranked locations have the same products")
    if len(values) > 2 and values[1] - values[2] < TOLERANCE:
        raise UnsolvableError("the second and third eigenvalues are tied, so no ranking is unique")
    return values, (vectors[:, 1] if is_wide else scaled @ vectors[:, 1]) / root_diversity


def _compute_eigenpairs(symmetric: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the leading eigenvalues in descending order, and the eigenvectors as columns."""
    size = len(symmetric)
    if size < _PARTIAL_SOLVE_SIZE:
        values, vectors = np.linalg.eigh(symmetric)
    else:
        values, vectors = eigh(symmetric, subset_by_index=(size - LEADING_EIGENVALUES, size - 1))
    return values[::-1][:LEADING_EIGENVALUES].clip(0, 1), vectors[:, ::-1]


def compute_normalized_cut(matrix: FloatArray, location_vector: FloatArray) -> float:
    """Return the normalized cut between the signs of `location_vector`, in the solved `matrix`."""
    ubiquity = matrix.sum(axis=0)
    upper = (assign_cut_sides(location_vector) > 0) @ matrix
    lower = ubiquity - upper
    return float((upper * lower / ubiquity).sum() * (1 / upper.sum() + 1 / lower.sum()))
