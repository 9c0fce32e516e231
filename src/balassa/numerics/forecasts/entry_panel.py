"""The entry forecast's input: one snapshot per year, each with its own locations and products.

No axis spans the years, so a location or product that appears later cannot leak into earlier ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balassa.numerics.arrays import BoolArray, IntArray, match_sorted

HORIZON = 5
type Float32Array = NDArray[np.float32]
type StringArray = NDArray[np.str_]
type EntryPanel = Mapping[int, Snapshot]


@dataclass(frozen=True)
class Snapshot:
    """One year's matrices, with `locations` and `products` sorted by code.

    float32 drops the last bits, in which parallel sums vary. Two years of a location are comparable
    only if their `product_lists` are equal, since nested product groups may be merged differently.
    """

    locations: StringArray
    location_names: NDArray[np.object_]
    product_lists: StringArray
    products: StringArray
    product_ids: IntArray
    is_classified: BoolArray
    rca: Float32Array
    is_present: BoolArray
    density: Float32Array

    @property
    def is_candidate(self) -> BoolArray:
        return ~self.is_present & self.is_classified

    def align_rca(self, other: Snapshot) -> Float32Array:
        """Return the RCA of `other` on this snapshot's axes, with NaN where it has no such cell."""
        rows, has_row = self._match_rows(other)
        columns, has_column = match_sorted(other.products, self.products)
        return np.where(np.outer(has_row, has_column), other.rca[rows][:, columns], np.nan)

    def compute_outcomes(self, later: Snapshot) -> tuple[BoolArray, BoolArray]:
        """Return masks of the candidates whose location `later` has, and of its present cells."""
        rows, has_row = self._match_rows(later)
        columns, has_column = match_sorted(later.products, self.products)
        return self.is_candidate & has_row[:, None], later.is_present[rows][:, columns] & has_column

    def _match_rows(self, other: Snapshot) -> tuple[IntArray, BoolArray]:
        rows, has_row = match_sorted(other.locations, self.locations)
        return rows, has_row & (other.product_lists[rows] == self.product_lists)
