"""ECI's eigenvector for many weightings of the products at once, by the Lanczos algorithm.

The weightings share M, so one step for a whole batch is two matrix products.
"""

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray

# A smaller matrix is solved directly as fast, and may have tied eigenvalues, which Lanczos misses.
_MIN_SIZE = 64
_BATCH_SIZE = 50
_MAX_STEPS, _CHECK_INTERVAL = 60, 4
# The error in a unit eigenvector is about its residual over the gap to the next eigenvalue.
_MAX_ERROR = 1e-12


def compute_second_eigenvectors(
    matrix: FloatArray, weights: IntArray, estimate: FloatArray
) -> FloatArray:
    """Return an unscaled eigenvector for each row of `weights`, starting from `estimate`.

    An entry is NaN if its location has no product with a positive weight. A whole row is NaN if it
    needs the direct solver, as when the weighted matrix is disconnected.
    """
    if min(matrix.shape) < _MIN_SIZE:
        return np.full((len(weights), len(matrix)), np.nan)
    # The noise gives the start vector a component along every eigenvector.
    start = estimate + np.random.default_rng(0).normal(0, 0.1, len(estimate))
    batches = np.split(weights, range(_BATCH_SIZE, len(weights), _BATCH_SIZE))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.vstack([_solve_batch(matrix, batch, start) for batch in batches])


def _solve_batch(matrix: FloatArray, weights: IntArray, start: FloatArray) -> FloatArray:
    root_diversity = np.sqrt(weights @ matrix.T)
    row_scale = np.where(root_diversity > 0, 1 / root_diversity, 0)
    column_scale = weights / matrix.sum(axis=0)
    # The first eigenvector is known, so it starts the basis and is deflated from all later vectors.
    basis = np.empty((len(weights), _MAX_STEPS + 2, len(matrix)))
    basis[:, 0] = root_diversity / np.linalg.norm(root_diversity, axis=1, keepdims=True)
    _extend_basis(basis, 1, root_diversity * start)
    tridiagonal = np.zeros((len(weights), _MAX_STEPS + 1, _MAX_STEPS + 1))
    eigenvectors, is_active = np.full(row_scale.shape, np.nan), np.ones(len(weights), dtype=bool)
    for step in range(1, _MAX_STEPS + 1):
        image = ((basis[:, step] * row_scale) @ matrix * column_scale) @ matrix.T * row_scale
        tridiagonal[:, step - 1, step - 1] = np.vecdot(image, basis[:, step])
        tridiagonal[:, step, step - 1] = norms = _extend_basis(basis, step + 1, image)
        # Once the Krylov subspace is invariant, the next vector would be rounding error.
        is_active &= norms > 1e-6
        if step % _CHECK_INTERVAL == 0 and is_active.any():
            rows = np.flatnonzero(is_active)
            values, vectors = np.linalg.eigh(tridiagonal[rows, :step, :step])
            residuals = np.abs(norms[rows] * vectors[:, -1, -1])
            has_converged = residuals < _MAX_ERROR * (values[:, -1] - values[:, -2])
            is_active[rows[has_converged]] = False
            for index in np.flatnonzero(has_converged & (values[:, -1] < 1 - 1e-6)):
                eigenvectors[rows[index]] = vectors[index, :, -1] @ basis[rows[index], 1 : step + 1]
        if not is_active.any():
            break
    return np.asarray(np.where(root_diversity > 0, eigenvectors * row_scale, np.nan))


def _extend_basis(basis: FloatArray, index: int, vectors: FloatArray) -> FloatArray:
    """Orthonormalize `vectors` into `basis[:, index]`, and return their orthogonal parts' norms."""
    for _ in range(2):  # After one pass, rounding errors accumulate over the steps.
        vectors = vectors - np.vecmat(np.matvec(basis[:, :index], vectors), basis[:, :index])
    norms = np.linalg.norm(vectors, axis=1)
    basis[:, index] = vectors / norms[:, None]
    return np.asarray(norms)
