"""An economic-complexity and GDP warehouse in one DuckDB file."""

# The lazy imports let `__main__` install its SIGINT handler before DuckDB is imported.
from balassa.core.version import __version__
lazy from balassa.api.solution import solve
lazy from balassa.api.warehouse import Warehouse
lazy from balassa.core.errors import RefusedError
lazy from balassa.queries.result import Result

__all__ = ["RefusedError", "Result", "Warehouse", "__version__", "solve"]
