"""Fitness of locations and complexity of products (Tacchella et al. 2012).

At a fixed point, each product distributes one unit over its locations in inverse proportion to
their fitness, and all locations receive the same total. A group of locations with too few products
for that converges to zero, often too slowly to iterate, so it is detected by its product count.
"""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.complexity.components import find_component
from balassa.numerics.statistics import TOLERANCE

MAX_ITERATIONS = 2000
# Bounds the relative change: a value that tends to zero soon satisfies any absolute tolerance.
CONVERGENCE_TOLERANCE = 1e-10
_CHECK_INTERVAL = 10
_NEWTON_START_ITERATION, _NEWTON_MAX_LOCATIONS = 30, 1000
_VANISHING_RATIO = 1e-8
_SUBGROUP_ITERATIONS = 50
# Keeps the reciprocals of vanishing values finite.
_MIN_FITNESS = 1e-100


@dataclass(frozen=True)
class Fitness:
    """The limits of the iteration: 0 for a vanishing value, and all NaN without a unique limit."""

    locations: FloatArray
    products: FloatArray
    outcome: str
    iterations: int
    last_change: float


def compute_fitness(matrix: FloatArray) -> Fitness:
    """`matrix` must be connected, with no empty row or column."""
    locations, products = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[1])
    rows, columns = np.arange(len(locations)), np.arange(len(products))
    fitness, outcome = np.ones(len(rows)), "not converged"
    for iterations in range(_CHECK_INTERVAL, MAX_ITERATIONS + 1, _CHECK_INTERVAL):
        previous = iterate_fitness(matrix, fitness, _CHECK_INTERVAL - 1)
        fitness = iterate_fitness(matrix, previous, 1)
        last_change = float(np.abs(fitness / previous - 1).max())
        vanishing = _find_vanishing_locations(matrix, fitness)
        if vanishing is not None and len(vanishing):
            is_retained = ~matrix[vanishing].any(axis=0)
            matrix = np.delete(matrix, vanishing, axis=0).compress(is_retained, axis=1)
            fitness, rows = np.delete(fitness, vanishing), np.delete(rows, vanishing)
            columns = columns[is_retained]
        elif last_change >= CONVERGENCE_TOLERANCE:
            if iterations >= _NEWTON_START_ITERATION and len(matrix) <= _NEWTON_MAX_LOCATIONS:
                fitness = _apply_newton_step(matrix, fitness)
        elif not find_component(matrix > 0, 0)[0].all():
            # The remaining rows are disconnected, so their ratio depends on the initial values.
            outcome = "no unique limit"
            break
        elif vanishing is None:
            complexity = compute_product_complexity(matrix, fitness)
            locations[rows] = fitness * len(locations) / fitness.sum()
            products[columns] = complexity * len(products) / complexity.sum()
            outcome = "converged" if len(rows) == len(locations) else "some values run to zero"
            return Fitness(locations, products, outcome, iterations, last_change)
    return Fitness(locations * np.nan, products * np.nan, outcome, iterations, last_change)


def compute_product_complexity(matrix: FloatArray, fitness: FloatArray) -> FloatArray:
    return np.asarray(1 / ((1 / fitness) @ matrix))


def iterate_fitness(matrix: FloatArray, fitness: FloatArray, iterations: int) -> FloatArray:
    """Return `fitness` after `iterations` updates, normalized to a mean of 1."""
    for _ in range(iterations):
        fitness = matrix @ compute_product_complexity(matrix, fitness)
        fitness = np.maximum(fitness * (len(fitness) / fitness.sum()), _MIN_FITNESS)
    return fitness


def _compute_shortfalls(matrix: FloatArray, order: IntArray) -> IntArray:
    """Return, for each prefix of the rows in `order`, its share of rows less that of products."""
    row_count, column_count = matrix.shape
    first_rows = (matrix > 0)[order].argmax(axis=0)
    product_counts = np.bincount(first_rows, minlength=row_count).cumsum()
    # Both shares are multiplied by the matrix size, so that they are exact integers.
    return np.asarray(np.arange(1, row_count + 1) * column_count - product_counts * row_count)[:-1]


def _is_undersupplied(matrix: FloatArray, rows: IntArray) -> bool:
    """Whether each of `rows` receives less than the others' mean, even with no outside exporter."""
    submatrix = matrix[rows].compress(matrix[rows].any(axis=0), axis=1)
    fitness = iterate_fitness(submatrix, np.ones(len(rows)), _SUBGROUP_ITERATIONS)
    received = submatrix @ compute_product_complexity(submatrix, fitness) / fitness
    others_mean = (matrix.shape[1] - submatrix.shape[1]) / (len(matrix) - len(rows))
    return bool(received.max() < others_mean * (1 - TOLERANCE))


def _find_vanishing_locations(matrix: FloatArray, fitness: FloatArray) -> IntArray | None:
    """Return the rows proven to tend to zero (possibly none), or None without any shortfall."""
    order = np.argsort(fitness)
    shortfalls = _compute_shortfalls(matrix, order)
    if not (shortfalls >= 0).any():
        return None
    rows = order[: shortfalls.argmax() + 1]
    if shortfalls.max() > 0:
        return rows if _is_undersupplied(matrix, rows) else rows[:0]
    # At a shortfall of exactly 0, the group vanishes if a fitter location has any of its products.
    return rows if fitness[rows].max() < _VANISHING_RATIO * fitness.max() else rows[:0]


def _apply_newton_step(matrix: FloatArray, fitness: FloatArray) -> FloatArray:
    """Take a damped step to the fixed point, which plain iteration can need 100,000 steps for."""
    shares = matrix * compute_product_complexity(matrix, fitness) / fitness[:, None]
    received = shares.sum(axis=1)
    # The constants fix the free scale of fitness, and keep the Jacobian nonsingular.
    jacobian = np.diag(received + 1e-12) - shares @ shares.T + 1 / len(matrix)
    step = np.linalg.solve(jacobian, received - received.mean())
    return np.asarray(fitness * np.exp(step / max(1, np.abs(step).max())))
