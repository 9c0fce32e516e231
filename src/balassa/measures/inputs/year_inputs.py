"""The input of every yearly measure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balassa.core.database import Columns
from balassa.numerics.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, kw_only=True, eq=False)
class YearInputs:
    """One year's matrix M in sparse form, with its labels. All arrays are read-only.

    Rows are ordered by location code, and columns by product id. `sizes` holds each location's
    share of the total value, or NaN if the dataset holds RCA. The `cell_` arrays describe the
    nonzero cells, by flat index. `world_columns` holds each column's index in `reference`, or its
    own if there is none. `is_skipped` marks an incomplete year that is not ranked.
    """

    locations: NDArray[np.object_]
    location_names: NDArray[np.object_]
    unranked_reasons: tuple[str | None, ...]
    is_country: BoolArray
    sizes: FloatArray
    products: NDArray[np.object_]
    product_ids: IntArray
    cell_indexes: IntArray
    cell_values: FloatArray
    cell_is_present: BoolArray
    world_columns: IntArray
    reference: YearInputs | None = None
    is_skipped: bool = False

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    @property
    def is_ranked(self) -> BoolArray:
        return np.array([reason is None for reason in self.unranked_reasons])

    def fill_matrix[Scalar: np.generic](self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Return a dense matrix with `values` at `cell_indexes`, and zero elsewhere."""
        matrix = np.zeros((len(self.locations), len(self.product_ids)), values.dtype)
        matrix.reshape(-1)[self.cell_indexes] = values
        return matrix

    def get_location_columns(self, rows: IntArray) -> Columns:
        return {"location": self.locations[rows], "location_name": self.location_names[rows]}
