"""The state that the steps of one refresh share, and their common write operations."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from balassa.core.assets import read_reference_rows
from balassa.core.database import Database, Row, read_sql, transpose_rows
from balassa.datasets.products.preconversion_filters import PreconversionFilter
from balassa.reference.classifications import Classification


@dataclass
class ProductScheme:
    """A dataset's products after conversion."""

    classification: Classification
    label: str
    is_converted: bool
    # By name of the product list.
    filters: dict[str, PreconversionFilter]
    ids_by_code: dict[str, int] = field(default_factory=dict)
    ids_by_reference_id: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class RefreshContext:
    """`schemes` is produced with `product_links`. It omits the datasets that are used as loaded."""

    database: Database
    schemes: dict[str, ProductScheme] = field(default_factory=dict)

    def insert_from_sql(self, table: str, **parameters: Any) -> None:
        """Add the rows of the SQL step that has the name of `table`."""
        statement = f"insert into _store.{table} by name\n{read_sql(table)}"
        self.database.execute_write(statement, **parameters)

    def refill_from_sql(self, table: str, **parameters: Any) -> None:
        self.truncate_tables(table)
        self.insert_from_sql(table, **parameters)

    def replace_rows(self, table: str, rows: list[Row]) -> None:
        self.truncate_tables(table)
        self.database.append_rows(table, rows)

    def truncate_tables(self, *tables: str) -> None:
        self.database.execute_write(";".join(f"truncate _store.{table}" for table in tables))

    def register_bundled_table(self, name: str) -> AbstractContextManager[None]:
        """Let statements read the bundled file `name`.csv as the relation `name`."""
        columns = transpose_rows(read_reference_rows(f"{name}.csv"))
        return self.database.register_columns(name, columns)
