"""The product space's backbone: a maximum spanning forest, and each product's nearest neighbours.

Proximities are computed in blocks of rows, never as one matrix. Ties are broken by the lower column
indexes, which orders the edges strictly and makes the forest unique.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.relatedness.outlook import compute_proximity

NEIGHBOUR_COUNT = 5
_BLOCK_SIZE = 250
# Up to this denominator, float32 distinguishes any two fractions.
_FLOAT32_MAX_LOCATIONS = 2048


@dataclass(frozen=True)
class Backbone:
    """One entry per undirected edge. `first` and `second` are column indexes, the lower first."""

    first: IntArray
    second: IntArray
    proximity: FloatArray
    is_in_tree: BoolArray
    is_nearest: BoolArray


def compute_backbone(matrix: FloatArray) -> Backbone:
    """`matrix` has the ranked rows of M. Products with no common location get no edge."""
    quantized, product_count = _quantize_matrix(matrix), matrix.shape[1]
    neighbours, proximities = _find_nearest_neighbours(quantized)
    products, ranks = np.nonzero(proximities)
    nearest_keys = _encode_edges(products, neighbours[products, ranks], product_count)
    forest_keys = _build_spanning_forest(quantized, neighbours, proximities)
    keys = np.union1d(nearest_keys, forest_keys)
    first, second = np.divmod(keys, product_count)
    proximity = _compute_edge_proximity(matrix, first, second)
    is_in_tree, is_nearest = np.isin(keys, forest_keys), np.isin(keys, nearest_keys)
    return Backbone(first, second, proximity, is_in_tree, is_nearest)


def _quantize_matrix(matrix: FloatArray) -> FloatArray:
    """Round so that dot products are exact, which makes ties independent of the thread count."""
    if len(matrix) <= _FLOAT32_MAX_LOCATIONS and ((matrix == 0) | (matrix == 1)).all():
        return matrix.astype(np.float32)
    scale = 2.0 ** ((53 - len(matrix).bit_length()) // 2)
    return np.asarray(np.rint(matrix * scale) / scale)


def _find_nearest_neighbours(matrix: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return each product's neighbours and proximities, nearest first, computing each pair once."""
    neighbours = np.zeros((matrix.shape[1], NEIGHBOUR_COUNT), dtype=np.intp)
    proximities = np.zeros(neighbours.shape, dtype=matrix.dtype)
    for block in _slice_blocks(len(neighbours)):
        strip = compute_proximity(matrix[:, block], matrix[:, block.start :])
        np.fill_diagonal(strip, 0)
        later_rows = slice(block.stop, None)
        for rows, candidates in ((block, strip), (later_rows, strip[:, len(strip) :].T)):
            # The current neighbours have lower indexes, so they come first and win ties.
            indexes, proximities[rows] = _pop_largest(np.hstack([proximities[rows], candidates]))
            retained = np.take_along_axis(neighbours[rows], indexes % NEIGHBOUR_COUNT, axis=1)
            added = block.start + indexes - NEIGHBOUR_COUNT
            neighbours[rows] = np.where(indexes < NEIGHBOUR_COUNT, retained, added)
    return neighbours, proximities


def _pop_largest(candidates: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the indexes and values of each row's largest entries, zeroing them in `candidates`."""
    candidates = np.ascontiguousarray(candidates)
    rows = np.arange(len(candidates))
    indexes = np.empty((len(rows), NEIGHBOUR_COUNT), dtype=np.intp)
    values = np.empty(indexes.shape, dtype=candidates.dtype)
    for rank in range(NEIGHBOUR_COUNT):
        columns = indexes[:, rank] = candidates.argmax(axis=1)
        values[:, rank] = candidates[rows, columns]
        candidates[rows, columns] = 0
    return indexes, values


def _build_spanning_forest(
    matrix: FloatArray, neighbours: IntArray, proximities: FloatArray
) -> IntArray:
    """Return the forest's edge keys, by Borůvka's algorithm.

    In each round, every component but the largest adds its best outgoing edge. `neighbours` usually
    has that edge. A product's list is recomputed only if all of it is inside the product's
    component, and a product beyond the list could still give the best edge.
    """
    product_count = len(neighbours)
    neighbours, proximities = neighbours.copy(), proximities.copy()
    labels: IntArray = np.arange(product_count)
    forest: IntArray = np.empty(0, dtype=np.intp)
    while True:
        is_active = labels != np.bincount(labels).argmax()
        outgoing = proximities * (labels[neighbours] != labels[:, None])
        component_maxima = np.zeros(product_count)
        np.maximum.at(component_maxima, labels, outgoing.max(axis=1))
        may_improve = (proximities[:, -1] >= component_maxima[labels]) & (proximities[:, -1] > 0)
        stale = np.flatnonzero(is_active & may_improve & ~outgoing.any(axis=1))
        for block in _slice_blocks(len(stale)):
            rows = stale[block]
            external = compute_proximity(matrix[:, rows], matrix) * (labels[rows, None] != labels)
            neighbours[rows], proximities[rows] = _pop_largest(external)
        outgoing[stale] = proximities[stale]

        sources, ranks = np.nonzero(outgoing * is_active[:, None])
        if not len(sources):
            return forest
        targets = neighbours[sources, ranks]
        keys = _encode_edges(sources, targets, product_count)
        order = np.lexsort((keys, -outgoing[sources, ranks]))
        best_edges = order[np.unique(labels[sources[order]], return_index=True)[1]]
        forest = np.asarray(np.union1d(forest, keys[best_edges]))
        labels = _merge_components(labels, sources[best_edges], targets[best_edges])


def _merge_components(labels: IntArray, sources: IntArray, targets: IntArray) -> IntArray:
    """Return `labels` after joining each edge's components. A label is a member's index."""
    indexes = np.arange(len(labels))
    parents = indexes.copy()
    parents[labels[sources]] = labels[targets]
    # The only cycles are pairs of components that selected each other.
    parents = np.where(parents[parents] == indexes, np.minimum(parents, indexes), parents)
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return parents[labels]


def _encode_edges(left: IntArray, right: IntArray, product_count: int) -> IntArray:
    """Return an integer key for each undirected edge. Keys sort by the lower index first."""
    return np.asarray(np.minimum(left, right) * product_count + np.maximum(left, right))


def _compute_edge_proximity(matrix: FloatArray, first: IntArray, second: IntArray) -> FloatArray:
    columns, ubiquity = np.ascontiguousarray(matrix.T), matrix.sum(axis=0)
    cooccurrence = np.empty(len(first))
    for block in _slice_blocks(len(first)):
        cooccurrence[block] = np.vecdot(columns[first[block]], columns[second[block]])
    return np.asarray(cooccurrence / np.maximum(ubiquity[first], ubiquity[second]))


def _slice_blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_SIZE) for start in range(0, length, _BLOCK_SIZE))
