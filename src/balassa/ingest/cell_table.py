"""A table's values in long form, and the log of what was excluded from them."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from balassa.core.errors import RefusedError
from balassa.core.formatting import format_list
from balassa.ingest.table_spec import TableSpec, ValueDescription
from balassa.ingest.text.label_columns import (
    LabelColumn,
    concatenate_columns,
    repeat_label,
    zip_columns,
)
from balassa.numerics.arrays import BoolArray, FloatArray, IntArray, take_in_blocks
from balassa.reference.entities import Exclusion

type Roles = str | tuple[str, ...]


@dataclass
class ReadLog:
    """What accumulates while tables are read, for the `LoadReport`."""

    specs: list[TableSpec] = field(default_factory=list)
    rows_read: int = 0
    excluded_row_counts: Counter[str] = field(default_factory=Counter)
    exclusions: list[Exclusion] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    descriptions: list[tuple[TableSpec, ValueDescription]] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """The tables' names, for a message."""
        return format_list(dict.fromkeys(spec.table.name for spec in self.specs), 3)

    @property
    def scale(self) -> float | None:
        """The factor that converted all values to whole units, or None if it varies."""
        scales = {description.tokens.scale or 1.0 for _, description in self.descriptions}
        return scales.pop() if len(scales) == 1 else None

    @property
    def is_stock(self) -> bool:
        """Whether the values are counted at a date, so that they do not add up over months."""
        measures = {description.tokens.measure for _, description in self.descriptions}
        return bool(measures & {"employment", "population"})


@dataclass(frozen=True)
class CellTable:
    """Values with their labels by role. The role `table` and `rows` locate each source cell.

    `row_counts` is the number of source rows summed in each value, or None if that is always 1.
    """

    log: ReadLog
    columns: Mapping[str, LabelColumn]
    values: FloatArray
    rows: IntArray
    row_counts: IntArray | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, roles: Roles) -> LabelColumn:
        """Return the labels of a role, which are blank if it is absent, or tuples for several."""
        if isinstance(roles, tuple):
            return zip_columns([self[role] for role in roles])
        return self.columns[roles] if roles in self else repeat_label("", len(self))

    def set_columns(self, **columns: LabelColumn) -> CellTable:
        return replace(self, columns={**self.columns, **columns})

    def drop_columns(self, *roles: str) -> CellTable:
        return replace(self, columns={k: v for k, v in self.columns.items() if k not in roles})

    def map_labels(self, role: str, function: Callable[[Any], Hashable]) -> CellTable:
        return self.set_columns(**{role: self[role].map_labels(function)})

    def match_labels(self, roles: Roles, predicate: Callable[[Any], object]) -> BoolArray:
        return self[roles].match_labels(predicate)

    def get_years(self) -> IntArray:
        return take_in_blocks(np.array(self["year"].labels, dtype=np.int32), self["year"].codes)

    def take_cells(self, indexes: IntArray) -> CellTable:
        columns = {role: column.take_rows(indexes) for role, column in self.columns.items()}
        row_counts = None if self.row_counts is None else self.row_counts[indexes]
        return CellTable(self.log, columns, self.values[indexes], self.rows[indexes], row_counts)

    def exclude_cells(self, mask: BoolArray, reason: str) -> CellTable:
        return (
            self._exclude_reasons(LabelColumn(["", reason], mask.view(np.int8)))
            if mask.any()
            else self
        )

    def exclude_matches(
        self, roles: Roles, predicate: Callable[[Any], object], reason: str
    ) -> CellTable:
        return self.exclude_labels(roles, lambda label: reason if predicate(label) else "")

    def exclude_labels(self, roles: Roles, get_reason: Callable[[Any], str]) -> CellTable:
        """Return the cells for whose label `get_reason` returns ""."""
        reasons = self[roles].map_labels(get_reason)
        return self._exclude_reasons(reasons) if any(reasons.labels) else self

    def _exclude_reasons(self, reasons: LabelColumn) -> CellTable:
        is_excluded = take_in_blocks(np.array([*map(bool, reasons.labels)]), reasons.codes)
        weights = None if self.row_counts is None else self.row_counts[is_excluded]
        counts = np.bincount(reasons.codes[is_excluded], weights).astype(int).tolist()
        self.log.excluded_row_counts += Counter(dict(zip(reasons.labels, counts, strict=False)))
        return self.take_cells(np.flatnonzero(~is_excluded))

    def find_first(self, mask: BoolArray) -> int:
        """Return the index of the cell in `mask` that is highest in its file."""
        indexes = np.flatnonzero(mask)
        return int(indexes[self.rows[indexes].argmin()])

    def locate_cell(self, index: int) -> str:
        return str(self["table"].get_label(index).locate_row(int(self.rows[index])))

    def reject_cells(self, mask: BoolArray, problem: str, *, code: str) -> None:
        """Raise with the position of the first cell in `mask`, if there is one."""
        if mask.any():
            raise RefusedError(f"{self.locate_cell(self.find_first(mask))}: {problem}", code=code)

    def validate_not_empty(self, expected: str) -> CellTable:
        if len(self):
            return self
        counts = self.log.excluded_row_counts.most_common()
        reasons = format_list(f"{reason} ({count:,})" for reason, count in counts)
        cause = f"Rows left out: {reasons}." if reasons else "It has no values."
        message = f"{self.log.subject} holds no {expected}. {cause} Load a file that does."
        raise RefusedError(message, code="no_usable_rows")


def concatenate_cells(parts: Sequence[CellTable]) -> CellTable:
    """Return the cells of all `parts`, with their logs merged."""
    if len(parts) == 1:
        return parts[0]
    log = ReadLog()
    for part in parts:
        for name, value in vars(part.log).items():
            vars(log)[name] += value
    roles = dict.fromkeys(role for part in parts for role in part.columns)
    counts = [np.ones(len(p), np.int32) if p.row_counts is None else p.row_counts for p in parts]
    return CellTable(
        log,
        {role: concatenate_columns([part[role] for part in parts]) for role in roles},
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.rows for part in parts]),
        np.concatenate(counts),
    )
