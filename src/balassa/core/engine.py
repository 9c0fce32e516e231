"""In-memory DuckDB connections with resource limits, and SQL quoting."""

from dataclasses import dataclass

import duckdb

Connection = duckdb.DuckDBPyConnection


@dataclass(frozen=True)
class ResourceLimits:
    """Thread and memory limits. None means DuckDB's default."""

    threads: int | None = None
    memory: str | None = None


def open_connection(resources: ResourceLimits, spill_directory: str = "") -> Connection:
    """Open an empty database that spills only to `spill_directory` and installs no extension."""
    limits = {"threads": resources.threads, "memory_limit": resources.memory}
    connection = duckdb.connect(
        config={
            "temp_directory": spill_directory,
            "autoinstall_known_extensions": False,
            **{name: limit for name, limit in limits.items() if limit is not None},
        }
    )
    connection.execute("set python_enable_replacements = false")
    # In a notebook without ipywidgets the bar is off, and DuckDB refuses even to turn it off.
    if connection.execute("select current_setting('enable_progress_bar')").fetchall()[0][0]:
        connection.execute("set enable_progress_bar = false")
    return connection


def disable_external_access(connection: Connection) -> None:
    """Irreversibly disable file access and configuration changes on `connection`.

    The spill directory and the attached files stay accessible. DETACH and ATTACH could write to
    those, so SQL that fails `is_select_only` must run on a copy of the warehouse.
    """
    connection.execute("set enable_external_access = false; set lock_configuration = true")


def is_select_only(connection: Connection, sql: str) -> bool:
    return all(statement.type.name == "SELECT" for statement in connection.extract_statements(sql))


def quote_literal(text: object) -> str:
    """Return a SQL string literal, for the statements that cannot bind parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
