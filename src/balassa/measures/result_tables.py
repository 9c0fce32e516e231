"""What a solver returns, and what it raises when there is no result."""

from balassa.core.database import Columns

# Columns by the name of their table in `_store`, without `version_id`.
type Tables = dict[str, Columns]


class NoResultError(Exception):
    """`reason` becomes the version's outcome. The partial `tables` are still stored."""

    def __init__(self, reason: str, tables: Tables | None = None) -> None:
        super().__init__(reason)
        self.tables = tables or {}
