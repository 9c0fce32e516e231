"""Index look-ups and ranks."""

import numpy as np
from numpy.testing import assert_array_equal

from balassa.numerics.arrays import find_indexes
from balassa.numerics.statistics import rank_descending


def test_find_indexes_maps_absent_ids_to_the_length():
    indexes = find_indexes(np.array([7, 0, 4]), np.array([4, 7, 0, 5, 8, 900, 4]))
    assert_array_equal(indexes, [2, 0, 1, 3, 3, 3, 2])


def test_scores_within_tolerance_share_a_rank():
    scores = np.array([0.5000000005 + 1e-15, np.nan, 2.0, 0.5000000005 - 1e-15, -1.0])
    assert_array_equal(rank_descending(scores), [2, np.nan, 1, 2, 4])
