"""Deterministic force-directed graph layout. Points are complex numbers."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from balassa.numerics.arrays import FloatArray, IntArray

type Points = NDArray[np.complex128]

_PIVOT_COUNT = 40
_GRID_SIZE = 64
_FORCE_ITERATIONS = 100
_OVERLAP_ITERATIONS = 25
# Pulls long chains and disconnected components towards the centre.
_GRAVITY = 0.2
_ASPECT_RATIO = 1.7


def compute_positions(node_count: int, edges: IntArray) -> Points:
    """`edges` holds pairs of node indexes. Both coordinates of the result lie in [-1, 1]."""
    return _compute_layout(node_count, edges.astype(np.int32).tobytes())


@lru_cache(maxsize=32)
def _compute_layout(node_count: int, edge_bytes: bytes) -> Points:
    sources, targets = np.frombuffer(edge_bytes, np.int32).reshape(-1, 2).T
    points = _embed_distances(_compute_pivot_distances(node_count, sources, targets))
    points = _normalize_points(_apply_forces(points, sources, targets))
    return np.round(_normalize_points(_remove_overlaps(points)), 4)


def _compute_pivot_distances(node_count: int, sources: IntArray, targets: IntArray) -> FloatArray:
    """Return the path lengths to every node from pivots chosen by farthest-first traversal."""
    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(node_count, node_count))
    undirected, rows, nearest = (graph + graph.T).tocsr(), [], np.full(node_count, np.inf)
    for _ in range(min(node_count, _PIVOT_COUNT)):
        rows.append(csgraph.dijkstra(undirected, indices=[int(nearest.argmax())])[0])
        nearest = np.minimum(nearest, rows[-1])
    distances = np.array(rows)
    is_reachable = np.isfinite(distances)
    return np.where(is_reachable, distances, distances[is_reachable].max() + 1)


def _embed_distances(distances: FloatArray) -> Points:
    """Return initial positions by Brandes and Pich's pivot MDS."""
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    axes = np.linalg.eigh(centred @ centred.T)[1][:, -2:]
    # An eigenvector's sign is arbitrary, and could mirror the layout on another machine.
    axes *= np.where(np.arange(1, len(axes) + 1) @ axes < 0, -1, 1)
    y, x = axes.T @ centred
    return _jitter_points((x + 1j * y) * distances.max() / (np.ptp(x) or 1), 0.3)


def _apply_forces(points: Points, sources: IntArray, targets: IntArray) -> Points:
    """Run Fruchterman and Reingold's algorithm: edges attract, and all nodes repel."""
    node_count = len(points)
    points = np.array(points - points.mean(), complex)
    points *= 1.2 * node_count**0.5 / float(points.std())
    nodes, neighbours = np.r_[sources, targets], np.r_[targets, sources]
    for max_step in np.linspace(node_count**0.5 / 10, 0.1, _FORCE_ITERATIONS):
        offsets = points[neighbours] - points[nodes]
        attraction = _sum_by_node(nodes, offsets * abs(offsets), node_count)
        force = attraction - _GRAVITY * (points - points.mean()) + _compute_repulsion(points)
        points += force / np.maximum(abs(force) / max_step, 3)
    return points


def _compute_repulsion(points: Points) -> Points:
    """Sum the forces by convolution on a grid, since HS6 has too many pairs to enumerate."""
    cell_size = max(np.ptp(points.real), np.ptp(points.imag)) / (_GRID_SIZE - 1.01)
    x, column = np.modf((points.real - points.real.min()) / cell_size)
    y, row = np.modf((points.imag - points.imag.min()) / cell_size)
    # Zero padding stops the circular convolution from wrapping around.
    side = 2 * _GRID_SIZE
    corners = (column * side + row).astype(int) + np.array([[0], [1], [side], [side + 1]])
    weights = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
    mass = np.bincount(corners.ravel(), weights.ravel(), side**2).reshape(side, side)
    field = fft.ifft2(fft.fft2(mass) * _compute_kernel_spectrum()).ravel()
    return np.asarray((field[corners] * weights).sum(axis=0) / cell_size)


@cache
def _compute_kernel_spectrum() -> Points:
    steps = fft.ifftshift(np.arange(-_GRID_SIZE, _GRID_SIZE))
    offsets = steps[:, None] + 1j * steps
    return np.asarray(fft.fft2(offsets / (abs(offsets) ** 2 + 0.5)), complex)


def _remove_overlaps(points: Points) -> Points:
    min_distance = min(1.05 / len(points) ** 0.5, 0.2)
    points = _jitter_points(points, min_distance / 10)
    for _ in range(_OVERLAP_ITERATIONS):
        tree = KDTree(np.column_stack([points.real, points.imag]), balanced_tree=False)
        first, second = tree.query_pairs(min_distance, output_type="ndarray").T
        offsets = points[first] - points[second]
        shifts = 0.6 * (min_distance * (offsets / (np.abs(offsets) + 1e-9)) - offsets)
        points = points + _sum_by_node(np.r_[first, second], np.r_[shifts, -shifts], len(points))
    return points


def _jitter_points(points: Points, radius: float) -> Points:
    """Separate coincident points, such as a node's leaves, between which no force acts."""
    return np.asarray(points + radius * np.exp(2.4j * np.arange(len(points))))


def _normalize_points(points: Points) -> Points:
    x, y = (
        2 * (axis - axis.min()) / (np.ptp(axis) or 1) - 1 for axis in (points.real, points.imag)
    )
    return np.asarray(x + 1j * y / _ASPECT_RATIO)


def _sum_by_node(nodes: IntArray, values: Points, node_count: int) -> Points:
    x, y = (np.bincount(nodes, axis, node_count) for axis in (values.real, values.imag))
    return np.asarray(x + 1j * y)
