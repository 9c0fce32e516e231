"""Which results a write asks to have rebuilt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BuildScope:
    """Filters on the out-of-date results. A field that is None does not filter.

    `dataset` includes the datasets that depend on it, which the builder lists in `dependents`.
    """

    dataset: str | None = None
    series: str | None = None
    years: range | None = None
    result: str | None = None
    dependents: frozenset[str] = frozenset()
