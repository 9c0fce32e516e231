"""Tests of nesting by value. A `table` is labels × cells, with NaN for a blank."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from balassa.ingest.text.vocabulary import matches_label
from balassa.numerics.arrays import BoolArray, FloatArray, IntArray

# Evidence is in bits: 10 bits is a match that chance gives once in 1,024 tries. A sum needs this
# many, plus one for each doubling of the number of sets that the search could have picked.
_REQUIRED_BITS = 10
# The evidence added if a sum is exact in every cell.
_EXACT_MATCH_BITS = 7
_MAX_LABELS_TO_FIT, _MAX_PARTS_TO_FIT = 1000, 150


def compute_misfit(
    table: FloatArray, parent: int, parts: list[int], may_be_chance: bool, is_additive: bool
) -> float:
    """Return the share of cells that contradict `parent`. A mean must lie among its parts."""
    is_known = ~np.isnan(table[parent]) & ~np.isnan(table[parts]).all(axis=0)
    whole, part_values = table[parent, is_known], table[parts][:, is_known]
    if not is_known.any() or not (is_additive or may_be_chance):
        return float(may_be_chance)
    if not is_additive:
        lowest, highest = np.nanmin(part_values, axis=0), np.nanmax(part_values, axis=0)
        return float(np.mean((whole < lowest) | (whole > highest)))
    total = np.nansum(part_values, axis=0)
    is_near = total >= (0.6 if len(whole) >= 10 and len(parts) > 1 else 0.97) * whole
    if may_be_chance and (is_near.mean() < 0.5 or np.count_nonzero(whole[is_near]) < 2):
        return 1.0
    return float(np.mean(total > 1.1 * whole + 0.01 * whole.mean()))


class SubtotalDetector:
    """Finds rows that are sums of other rows, allowing for rounding and suppressed cells."""

    def __init__(self, table: FloatArray, labels: Sequence[str], independent_count: int) -> None:
        self._is_named_total = [matches_label("possible_total", label) for label in labels]
        self._is_blank, self._values = np.isnan(table), np.nan_to_num(table).clip(0, 1e100)
        self._independent_count = independent_count
        distinct = np.unique(self._values[:2000, :20])[:200].clip(0, 1e15)
        # The step to which the values are rounded.
        thousandths = np.rint(1e3 * distinct).astype(np.int64)
        self._rounding_step = max(int(np.gcd.reduce(thousandths)), 1) / 1e3

    def find_sums(
        self, labels: Sequence[int], may_be_sum: BoolArray, *, is_thorough: bool = False
    ) -> Iterator[tuple[int, list[int]]]:
        """Yield each sum and its parts, smallest first. `labels` are in the order of the file.

        `is_thorough` tries many more sets of parts where there are too few cells for a regression.
        """
        self._subset_limit = 2**16 if is_thorough else 2**12
        remaining = np.array(labels)
        while len(remaining) > 2:
            # In a table of subtotals, a heading may have a single row under it.
            min_parts = 1 if len(remaining) < len(labels) - 1 else 2
            parents: set[int] = set()
            for parent, parts, bits in self._list_candidates(remaining, may_be_sum, min_parts):
                if not parents & {parent, *parts.tolist()} and self._is_sum(parent, parts, bits):
                    parents.add(parent)
                    yield parent, parts.tolist()
            if not parents:
                return
            remaining = remaining[~np.isin(remaining, [*parents])]

    def _list_candidates(
        self, labels: IntArray, may_be_sum: BoolArray, min_parts: int
    ) -> Iterator[tuple[int, IntArray, float]]:
        """Yield a label, its likeliest parts, and the bits of evidence that they need."""
        values, needed_bits = self._values[labels], _REQUIRED_BITS + np.log2(2 * len(labels))
        directions = [(step, self._find_run_ends(labels[::step])) for step in (1, -1)]
        order = np.argsort(values.sum(axis=1), kind="stable")
        by_size = order[may_be_sum[labels[order]]].tolist()
        largest = {*by_size[-200:]}
        for index in by_size:
            for step, ends in directions:
                start = index if step == 1 else len(labels) - 1 - index
                if ends[start] - start > min_parts:
                    yield int(labels[index]), labels[::step][start + 1 : ends[start]], needed_bits
            if len(labels) <= _MAX_LABELS_TO_FIT and index in largest:
                for parts, bits in self._fit_parts(labels, values, index):
                    yield int(labels[index]), parts, needed_bits + bits
        if by_size:
            yield int(labels[by_size[-1]]), np.delete(labels, by_size[-1]), 0

    def _find_run_ends(self, labels: IntArray) -> list[int]:
        """Return for each label where the rows after it usually stop fitting inside it, or 0."""
        values = self._values[labels, :60].T
        running = values.cumsum(axis=1)
        limits = running + 1.002 * values + 2 * self._rounding_step
        pairs = zip(running, limits, strict=True)
        ends = np.array([np.searchsorted(sums, limit, "right") for sums, limit in pairs])
        # The median over the cells in which the label has a value.
        middle = len(values) - 1 - np.count_nonzero(values, axis=0) // 2
        ends = np.sort(ends * (values > 0), axis=0)[middle, np.arange(len(labels))]
        starts = np.flatnonzero(ends > np.arange(len(labels)) + 1)
        ends[starts[~self._may_add_up(labels, starts, ends[starts])]] = 0
        return list(ends)

    def _may_add_up(self, labels: IntArray, starts: IntArray, ends: IntArray) -> BoolArray:
        """Return which runs pass a looser, vectorized form of the test in `_is_sum`."""
        running, whole = self._values[labels].cumsum(axis=0), self._values[labels[starts]]
        total = running[ends - 1] - running[starts]
        slack = self._rounding_step * (1 + np.sqrt(ends - starts))[:, None] + 1e-12 * running[-1]
        cells = (whole > 0) & (total > slack)
        fits = (whole > 0) & (np.abs(whole - total) <= 0.031 * whole + slack)
        return np.asarray(4 * fits.sum(axis=1) >= cells.sum(axis=1))

    def _fit_parts(
        self, labels: IntArray, values: FloatArray, index: int
    ) -> Iterator[tuple[IntArray, float]]:
        """Yield parts from anywhere in the table, among the labels that never exceed this one."""
        row = values[index]
        is_smaller = ((values <= 1.02 * row + self._rounding_step) | (row == 0)).all(axis=1)
        is_smaller[index] = False
        is_complete = (row > 0) & ~self._is_blank[labels[is_smaller]].any(axis=0)
        is_used = is_complete if is_complete.sum() >= max(3, len(row) / 2) else row > 0
        shares = values[is_smaller][:, is_used] / row[is_used]
        count, cells = shares.shape
        if cells < 3 or not 1 < count <= _MAX_PARTS_TO_FIT or shares.sum() < 0.9 * cells:
            return
        selections = [_select_by_regression(shares)]
        if cells < 2 * count and (count <= 24 or self._subset_limit > 2**12):
            selections.append(_select_by_enumeration(shares, self._subset_limit))
        for selection in selections:
            if len(parts := labels[is_smaller][selection]) > 1:
                yield parts, min(count, len(parts) * np.log2(count))

    def _is_sum(self, parent: int, parts: IntArray, bits: float) -> bool:
        """`bits` is the evidence needed. It is 0 where the parts are all the other labels."""
        part_values, whole = self._values[parts], self._values[parent]
        total = part_values.sum(axis=0)
        cells = (whole > 0) & (total > 0)
        if cells.sum() < max(3, np.count_nonzero(total) / 2) or len(np.unique(part_values[:9])) < 3:
            return False
        part_values, whole, total = part_values[:, cells], whole[cells], total[cells]
        gap, is_complete = whole - total, ~self._is_blank[parts][:, cells].any(axis=0)
        # A match is the more telling, the more the parts' shares differ from cell to cell.
        largest = part_values[part_values.sum(axis=1).argmax()]
        share = (largest / total)[largest > 0]
        spread = min(share.std() / share.mean(), 1) if len(parts) > 1 else 0.1
        rounding = self._rounding_step * (1 + np.sqrt(len(parts))) / 2
        fits = np.abs(gap) <= np.maximum(rounding, min(spread / 8, 0.03) * whole)
        if np.mean(~fits & (gap < 0)) > 0.05 or np.sum(~fits & is_complete) > is_complete.sum() / 5:
            return False
        is_covered = max(len(gap), len(parts)) >= 10 and np.mean(total >= 0.7 * whole) >= 0.9
        is_exact = np.abs(gap) <= 0.002 * whole
        if not bits and (is_covered or is_exact.all() or np.sum(is_exact & (whole > 50)) >= 3):
            return True
        odds = spread * whole[fits] / np.maximum(np.abs(gap[fits]), self._rounding_step / 4) / 2
        evidence = np.log2(odds.clip(1)).sum() * min(self._independent_count / len(gap), 1)
        evidence += _EXACT_MATCH_BITS if (np.abs(gap) < self._rounding_step / 2).all() else 0
        required_bits = 3 if self._is_named_total[parent] else bits or _REQUIRED_BITS
        return bool(fits.mean() >= 0.25 and evidence >= required_bits)


def _select_by_regression(shares: FloatArray) -> BoolArray:
    """Return the rows that add up to 1, by least squares that penalize fractions and outliers."""
    weights, cell_weights = np.ones(len(shares)), np.ones(shares.shape[1])
    for step in range(12):
        weighted = weights[:, None] * shares * cell_weights
        ridged = weighted @ shares.T + 1e-9 * np.eye(len(shares))
        fit = np.linalg.solve(ridged, weighted.sum(axis=1))
        errors = np.abs(fit @ shares - 1)
        if np.median(errors) > 0.2 / (step + 1):
            return np.zeros(len(shares), dtype=bool)
        weights, cell_weights = fit.clip(0, 1), 0.01 / errors.clip(0.01)
    return weights > 0.5


def _select_by_enumeration(shares: FloatArray, limit: int) -> BoolArray:
    """Return the rows that add up to 1, as the best pair from two lists of `limit` subsets."""
    mixture = np.sqrt(np.arange(2, shares.shape[1] + 2))
    projections, count = shares @ mixture / mixture.sum(), len(shares)
    # Few rows are split in halves, which covers every subset. Of many, all small subsets pair up.
    spans = [(0, count // 2), (count // 2, count)] if count <= 24 else [(0, count)] * 2
    subsets = [_list_subsets(stop - start, limit) for start, stop in spans]
    first, second = (
        subset @ projections[start:stop]
        for subset, (start, stop) in zip(subsets, spans, strict=True)
    )
    order = np.argsort(second)
    partners = order[np.searchsorted(second[order], 1 - 1e-13 - first).clip(max=len(second) - 1)]
    best = np.abs(first + second[partners] - 1).argmin()
    is_selected = np.zeros(count, dtype=bool)
    for subset, (start, stop), index in zip(subsets, spans, (best, partners[best]), strict=True):
        is_selected[start:stop] |= subset[index]
    return is_selected


@lru_cache(maxsize=30)
def _list_subsets(count: int, limit: int) -> BoolArray:
    """Return the subsets of `count` items as rows, of every size that keeps them within `limit`."""
    subsets = np.zeros((1, count), dtype=bool)
    for size in range(1, count + 1):
        if len(subsets) + math.comb(count, size) > limit:
            break
        members = np.array(list(combinations(range(count), size)))
        subsets = np.vstack([subsets, np.eye(count, dtype=bool)[members].any(axis=1)])
    return subsets
