"""`balassa.solve`: load one DataFrame into an in-memory warehouse."""

from typing import Any

from balassa.api.warehouse import Warehouse


class Solution(Warehouse):
    """An in-memory warehouse that displays as `result`, the `Result` of its first load."""

    def __init__(self, frame: object, options: dict[str, Any]) -> None:
        super().__init__(threads=options.pop("threads", None), memory=options.pop("memory", None))
        self._assumed_year = 1
        self.result = self.load_trade(frame, **options)
        self._assumed_year = None  # Later loads must state their years.
        self.notices = self.result.notices

    def __repr__(self) -> str:
        return repr(self.result)

    def _repr_html_(self) -> str:
        return self.result._repr_html_()


def solve(frame: object, **options: Any) -> Solution:
    """Load a pandas, Polars or Arrow table, long or as a matrix, into an in-memory warehouse.

    `options` are the keywords of `Warehouse.load_trade`. `solve(frame).table("eci")` returns the
    ranking. A table without a year is stored under the year 1.
    """
    return Solution(frame, options)
