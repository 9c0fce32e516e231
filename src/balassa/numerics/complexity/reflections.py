"""The method of reflections (Hidalgo and Hausmann 2009)."""

import math
from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray
from balassa.numerics.statistics import TOLERANCE, compute_z_scores

LAST_STEP = 50


@dataclass(frozen=True)
class Reflections:
    """Raw values and z-scores: a row per step from 0, and a column per location or product."""

    values: FloatArray
    scores: FloatArray


def compute_reflections(matrix: FloatArray) -> tuple[Reflections, Reflections]:
    """Return the locations' and the products' steps. `matrix` has no empty row or column."""
    degrees, matrices = (matrix.sum(axis=1), matrix.sum(axis=0)), (matrix, matrix.T)
    sides = [Reflections(*np.empty((2, LAST_STEP + 1, len(degree)))) for degree in degrees]
    # One sequence starts from diversity and one from ubiquity. Each alternates between the sides.
    for first_side, start in enumerate(degrees):
        # The raw values soon differ only in their last digits, so the z-scores are iterated.
        offset, scale = start.mean(), _compute_standard_deviation(start - start.mean())
        scores = compute_z_scores(start)
        sides[first_side].values[0], sides[first_side].scores[0] = start, scores
        scores = np.nan_to_num(scores)
        for step in range(1, LAST_STEP + 1):
            side = (first_side + step) % 2
            averages = matrices[side] @ scores / degrees[side]
            sides[side].values[step] = offset + scale * averages
            mean = averages.mean()
            std = _compute_standard_deviation(deviations := averages - mean)
            offset, scale = offset + scale * mean, scale * std
            scores = deviations / std if std > TOLERANCE else np.zeros_like(averages)
            sides[side].scores[step] = scores if std > TOLERANCE else np.nan
    return sides[0], sides[1]


def _compute_standard_deviation(deviations: FloatArray) -> float:
    """From deviations about the mean, with n − 1. It is 0 for a single value."""
    return math.sqrt(deviations @ deviations / max(len(deviations) - 1, 1))
