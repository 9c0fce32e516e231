"""Connected components of the bipartite graph of a location × product matrix."""

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray


class UnsolvableError(Exception):
    """The matrix has no ECI. The message is stored as the version's outcome."""


def find_largest_component(matrix: FloatArray, is_ranked: BoolArray) -> tuple[BoolArray, BoolArray]:
    """Return the row and column masks of the largest component of the ranked rows.

    Components are compared by location count, then product count, then total presence.
    """
    is_present = (matrix > 0) & is_ranked[:, None]
    totals = matrix.sum(axis=1) * is_ranked
    unvisited, components = totals > 0, []
    while unvisited.any():
        rows, columns = find_component(is_present, int(unvisited.argmax()))
        unvisited &= ~rows
        size = (rows.sum(), columns.sum(), round(float(totals[rows].sum()), 6))
        components.append((size, rows, columns))
    components.sort(key=lambda component: component[0], reverse=True)
    if not components or components[0][0][0] < 2:
        raise UnsolvableError("no two ranked locations have a product in common")
    if len(components) > 1 and components[0][0] == components[1][0]:
        raise UnsolvableError("the matrix falls into parts of equal size that share no product")
    return components[0][1:]


def find_component(is_present: BoolArray, start_row: int) -> tuple[BoolArray, BoolArray]:
    """Return the masks of the rows and columns reachable from `start_row`."""
    # Importing scipy.sparse.csgraph takes longer than this breadth-first search on any year.
    rows = np.arange(is_present.shape[0]) == start_row
    columns, new_rows = np.zeros(is_present.shape[1], dtype=bool), rows.copy()
    while new_rows.any():
        new_columns = is_present[new_rows].any(axis=0) & ~columns
        columns |= new_columns
        new_rows = is_present[:, new_columns].any(axis=1) & ~rows
        rows |= new_rows
    return rows, columns
