"""Relatedness density, complexity outlook gain (COG) and complexity outlook index (COI)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.complexity.eci import Complexity
from balassa.numerics.statistics import compute_z_scores

_MIN_BLOCK_SIZE = 128
# Bounds the size of the temporary arrays when there are thousands of locations.
_ROW_BATCH_SIZE = 256


@dataclass(frozen=True)
class Outlook:
    """`columns` has, for each column of `density` and `cog`, its column index in M."""

    columns: IntArray
    density: FloatArray
    cog: FloatArray
    coi: FloatArray


def compute_proximity(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return co-occurrence over the larger ubiquity, for each column of `left` and of `right`."""
    proximity: FloatArray = left.T @ right
    proximity /= np.maximum.outer(_compute_ubiquity(left), _compute_ubiquity(right))
    return proximity


def _compute_ubiquity(matrix: FloatArray) -> FloatArray:
    """Return the column sums, clipped to just above zero for use as divisors."""
    sums = np.ones(len(matrix), matrix.dtype) @ matrix
    return np.asarray(sums.clip(np.finfo(matrix.dtype).tiny))


def compute_outlook(presence: FloatArray, is_ranked: BoolArray, complexity: Complexity) -> Outlook:
    """Return the measures for every row of `presence`, with proximity from the ranked rows only."""
    columns = np.argsort(is_ranked @ presence, kind="stable")
    matrix = presence.take(columns, axis=1)
    operator = _ProximityOperator(matrix if is_ranked.all() else matrix[is_ranked])
    total_proximity = operator.multiply_weights(np.ones((1, len(columns))))[0]
    divisor = np.where(total_proximity == 0, np.nan, total_proximity)
    pci = complexity.pci[columns]
    cog_weights = np.nan_to_num(pci / divisor)
    # The Atlas weights by the eigenvector before centring, not by PCI.
    coi_weights = np.nan_to_num(complexity.product_vector[columns])

    density, cog, raw_coi = np.empty(matrix.shape), np.empty(matrix.shape), np.empty(len(matrix))
    for start in range(0, len(matrix), _ROW_BATCH_SIZE):
        rows = slice(start, start + _ROW_BATCH_SIZE)
        absence = 1 - matrix[rows]
        np.divide(operator.multiply_weights(matrix[rows]), divisor, out=density[rows])
        np.multiply(operator.multiply_weights(absence * cog_weights), absence, out=cog[rows])
        absence *= density[rows]
        absence[:, total_proximity == 0] = 0
        raw_coi[rows] = absence @ coi_weights
    cog[:, np.isnan(pci)] = np.nan
    coi = compute_z_scores(raw_coi, raw_coi[~np.isnan(complexity.eci)])
    coi[np.isnan(complexity.projected_eci)] = np.nan
    return Outlook(columns, density, cog, coi)


class _ProximityOperator:
    """Multiplies by the proximity matrix in time and memory linear in the number of products.

    The columns of `matrix` are sorted by ubiquity, so a pair's divisor is the later one's ubiquity.
    Off the diagonal, proximity then factors through the locations, and the products before and
    after a block each reduce to one running sum. Only the diagonal blocks are materialized.
    """

    def __init__(self, matrix: FloatArray) -> None:
        row_count, column_count = matrix.shape
        is_wide = column_count > 4 * row_count
        size = max(row_count // 4, _MIN_BLOCK_SIZE) if is_wide else column_count
        self._blocks = [slice(start, start + size) for start in range(0, column_count, size)]
        self._matrix = matrix
        self._normalized = matrix / _compute_ubiquity(matrix) if size < column_count else matrix
        strips = (matrix[:, block] for block in self._blocks)
        self._diagonal = [compute_proximity(strip, strip) for strip in strips]
        for proximity in self._diagonal:
            np.fill_diagonal(proximity, 0)

    def multiply_weights(self, weights: FloatArray) -> FloatArray:
        """Return `weights @ proximity`, where the proximity matrix has a zero diagonal."""
        result = np.empty(weights.shape)
        for block, proximity in zip(self._blocks, self._diagonal, strict=True):
            np.matmul(weights[:, block], proximity, out=result[:, block])
        for blocks, source, target in (
            (self._blocks, self._matrix, self._normalized),
            (self._blocks[::-1], self._normalized, self._matrix),
        ):
            running_sum = np.zeros((len(weights), len(source) if len(blocks) > 1 else 0))
            for previous, block in pairwise(blocks):
                running_sum += weights[:, previous] @ source[:, previous].T
                result[:, block] += running_sum @ target[:, block]
        return result
