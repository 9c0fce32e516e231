"""Memo of what the yearly measures share: the dense matrix, its component and its eigenvectors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache, cached_property
from itertools import compress

import numpy as np

from balassa.core.assets import read_reference_rows
from balassa.core.database import Columns
from balassa.measures.inputs.year_inputs import YearInputs
from balassa.measures.result_tables import NoResultError
from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.complexity.components import UnsolvableError, find_largest_component
from balassa.numerics.complexity.eci import Complexity, compute_complexity
from balassa.numerics.complexity.orientation import (
    MIN_LOCATIONS,
    Correlations,
    Orientation,
    SignRule,
    UnorientedYear,
    compute_correlations,
    orient_panel,
)
from balassa.numerics.relatedness.projection import project_complexity

_UNDECIDED_OUTCOME = "no ECI: the evidence on which end is complex is too weak (see --complex-end)"
_NO_REFERENCE_OUTCOME = "no ECI: the reference has none in this year"
_INCOMPLETE_OUTCOME = "not ranked: the year is incomplete (--incomplete-years rank ranks it)"


class _LockedProperty[Value](cached_property[Value]):
    """A `cached_property` that concurrent threads compute once, under the instance's lock."""

    def __get__(self, instance: YearSolution, owner: type | None = None) -> Value:  # type: ignore[override]
        with instance.lock:
            return super().__get__(instance, owner)


@contextmanager
def _translate_unsolvable() -> Iterator[None]:
    try:
        yield
    except UnsolvableError as error:
        raise NoResultError(f"no ECI: {error}") from error


class YearSolution:
    """Thread-safe, lazily computed functions of `inputs`. They raise `NoResultError` if undefined.

    The `solved_` properties cover the largest connected component of the ranked locations. With a
    reference, they cover the locations and products with a score, which is on its scale.
    """

    def __init__(self, inputs: YearInputs) -> None:
        self.inputs = inputs
        self.reference = YearSolution(inputs.reference) if inputs.reference else None
        self.orientation = Orientation(1, SignRule.UNDECIDED)
        self.lock = threading.RLock()

    def apply_orientation(self, orientation: Orientation | None) -> YearSolution:
        """Return a copy with `orientation`, if there is one, that keeps what has been computed."""
        oriented = copy(self)
        oriented.orientation = orientation or self.orientation
        return oriented

    def release_matrices(self) -> None:
        """Free the dense matrices, which are rebuilt on demand, and keep the eigenvectors."""
        for name in ("presence", "solved_presence"):
            vars(self).pop(name, None)
        if self.reference:
            self.reference.release_matrices()

    @_LockedProperty
    def presence(self) -> FloatArray:
        """The matrix M."""
        return self.inputs.fill_matrix(self.inputs.cell_values)

    @property
    def world(self) -> YearSolution:
        """The reference, or this solution if there is none."""
        return self.reference or self

    @property
    def ranked_world(self) -> FloatArray:
        """The world's ranked rows in this matrix's columns, over which proximity is computed."""
        self.validate_completeness()
        rows = np.flatnonzero(self.world.inputs.is_ranked)
        _validate_location_count(len(rows))
        return _take_submatrix(self.world.presence, rows, self.inputs.world_columns)

    @_LockedProperty
    @_translate_unsolvable()
    def unoriented(self) -> Complexity:
        """ECI and PCI under an arbitrary sign."""
        self.validate_completeness()
        inputs = self.inputs
        if not self.reference:
            _validate_location_count(len(self.solved_rows))
            return compute_complexity(self.presence, inputs.is_ranked)
        try:
            world = self.reference.unoriented
        except NoResultError as error:
            raise NoResultError(_NO_REFERENCE_OUTCOME) from error
        return project_complexity(world, inputs.world_columns, self.presence, inputs.is_ranked)

    @property
    def complexity(self) -> Complexity:
        """The oriented solution. Call `validate_orientation` before returning signed values."""
        return self.unoriented.apply_sign(self.orientation.sign)

    @_LockedProperty
    @_translate_unsolvable()
    def _component(self) -> tuple[BoolArray, BoolArray]:
        if self.reference:
            return ~np.isnan(self.unoriented.eci), ~np.isnan(self.unoriented.pci)
        self.validate_completeness()
        _validate_location_count(int(self.inputs.is_ranked.sum()))
        rows, columns = find_largest_component(self.presence, self.inputs.is_ranked)
        _validate_location_count(int(rows.sum()))
        return rows, columns

    @property
    def solved_rows(self) -> IntArray:
        return np.flatnonzero(self._component[0])

    @property
    def solved_columns(self) -> IntArray:
        return np.flatnonzero(self._component[1])

    @_LockedProperty
    def solved_presence(self) -> FloatArray:
        return _take_submatrix(self.presence, self.solved_rows, self.solved_columns)

    @property
    def solved_locations(self) -> Columns:
        return self.inputs.get_location_columns(self.solved_rows)

    @property
    def solved_products(self) -> Columns:
        return {"product_id": self.inputs.product_ids[self.solved_columns]}

    def validate_orientation(self) -> None:
        if self.orientation.rule is SignRule.UNDECIDED:
            raise NoResultError(_NO_REFERENCE_OUTCOME if self.reference else _UNDECIDED_OUTCOME)

    def validate_completeness(self) -> None:
        if self.inputs.is_skipped:
            raise NoResultError(_INCOMPLETE_OUTCOME)

    def correlate_indicators(self, complexity: Complexity) -> Correlations:
        """Return the evidence for the sign of `complexity`, this year's under either sign."""
        inputs, rows, world_eci = self.inputs, self.solved_rows, _read_world_eci()
        known_eci = np.array([world_eci.get(code, np.nan) for code in inputs.locations])
        known_eci[~inputs.is_country] = np.nan
        return compute_correlations(
            complexity.eci[rows], self.solved_presence, inputs.sizes[rows], known_eci[rows]
        )

    def summarize_scores(self) -> UnorientedYear:
        """Return this year's input to `orient_panel`. It has no scores if there is no ECI."""
        try:
            eci, projected_eci = self.unoriented.eci, self.unoriented.projected_eci
        except NoResultError:
            return UnorientedYear({}, {}, np.nan)
        scores = np.where(np.isnan(eci), projected_eci, eci)
        pairs = list(zip(self.inputs.locations, scores.tolist(), strict=True))
        return UnorientedYear(
            dict(compress(pairs, ~np.isnan(eci))),
            dict(compress(pairs, ~np.isnan(scores))),
            self.world.correlate_indicators(self.world.unoriented).evidence,
        )


def orient_single_year(inputs: YearInputs, complex_end: str | None = None) -> YearSolution:
    """Return the solution of `inputs`, which has no reference, oriented as a one-year panel."""
    solution = YearSolution(inputs)
    year = solution.summarize_scores()
    orientations = orient_panel({0: year} if year.scores else {}, complex_end, {})
    return solution.apply_orientation(orientations.get(0))


def _validate_location_count(location_count: int) -> None:
    if location_count < MIN_LOCATIONS:
        raise NoResultError(
            f"no ECI: it needs {MIN_LOCATIONS} ranked locations with products in common. "
            "Score fewer against the world, with --reference DATASET"
        )


@cache
def _read_world_eci() -> dict[str, float]:
    return {row["location"]: float(row["eci"]) for row in read_reference_rows("demo/world_eci.csv")}


def _take_submatrix(matrix: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    """Return `matrix[rows][:, columns]`, with no copy along an axis that is selected whole."""
    for axis, indexes in enumerate((rows, columns)):
        if not np.array_equal(indexes, np.arange(matrix.shape[axis])):
            matrix = matrix.take(indexes, axis)
    return matrix
