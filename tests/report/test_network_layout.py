"""The force-directed layout of the product space."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from balassa.report.network_layout import compute_positions


@settings(max_examples=12)
@given(st.integers(2, 200), st.integers(0, 9), st.booleans())
def test_nodes_do_not_overlap_and_adjacent_nodes_are_close(node_count, seed, is_disconnected):
    parents = np.random.default_rng(seed).integers(0, np.arange(1, node_count))
    edges = np.column_stack([parents, np.arange(1, node_count)])
    edges = np.delete(edges, 3, axis=0) if is_disconnected and node_count > 9 else edges
    points = compute_positions(node_count, edges)
    distances = np.abs(points[:, None] - points)[np.triu_indices(node_count, 1)]
    assert distances.min() > 0.01 and np.abs(points.real).max() <= 1
    assert node_count < 20 or np.abs(np.diff(points[edges])).mean() < distances.mean() / 2
