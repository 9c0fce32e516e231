"""Reclaims space by copying to a new file. DuckDB reuses free blocks, but does not release them."""

import math
from graphlib import TopologicalSorter
from itertools import accumulate
from pathlib import Path

import duckdb

from balassa.core.database import CATALOG, STORAGE_VERSION, Database, Row, read_sql
from balassa.core.engine import quote_identifier, quote_literal
from balassa.core.notices import add_warning

_MAX_WASTE_RATIO = 0.45
_ROWS_PER_GROUP = 122_880
_CONSTANT_BLOCK_ID = -1  # A segment of equal values has no block.


def needs_compaction(database: Database) -> bool:
    """Return whether the file is estimated at nearly twice its compacted size.

    That much waste takes many writes or a large one, so compaction adds little to their time.
    """
    [blocks] = database.fetch_rows(read_sql("free_blocks"))
    tables = database.fetch_rows(read_sql("nonempty_tables"))
    wasted_blocks = (_estimate_wasted_blocks(database, **table) for table in tables)
    subtotals = accumulate(wasted_blocks, initial=blocks["free_blocks"])
    return any(subtotal > _MAX_WASTE_RATIO * blocks["total_blocks"] for subtotal in subtotals)


def _estimate_wasted_blocks(database: Database, table_name: str, estimated_size: int) -> float:
    """Count deleted rows, and the small row group that each write adds in a block of its own."""
    table = f"_store.{quote_identifier(table_name)}"
    sql = f"select block_id, row_group_id from pragma_storage_info({quote_literal(table)})"
    segments = database.fetch_rows(sql)
    block_count = len({row["block_id"] for row in segments} - {None, _CONSTANT_BLOCK_ID})
    group_count = len({row["row_group_id"] for row in segments})
    row_count = database.fetch_value(f"select count(*) from {table}")
    excess_groups = group_count - math.ceil(row_count / _ROWS_PER_GROUP)
    required_blocks = max(1, (block_count - excess_groups) * row_count / estimated_size)
    return float(max(0, block_count - required_blocks))


def write_compacted_copy(database: Database, path: Path) -> Path | None:
    """Copy `database` to `path` and return that, or warn and return None if DuckDB cannot."""
    try:
        database.execute_write(
            f"""attach {quote_literal(path)} as compact
                (storage_version '{STORAGE_VERSION}', recovery_mode 'no_wal_writes');
            copy from database {CATALOG} to compact (schema)"""
        )
        for table in _list_tables_parents_first(database):
            _copy_rows(database, table)
    except (duckdb.ProgrammingError, duckdb.IntegrityError, duckdb.DataError) as error:
        add_warning(
            "The change is saved, but the file was not compacted, so its free blocks may still "
            f"hold removed data. One of your own objects in it cannot be copied: {error}"
        )
        return None
    database.execute_write("checkpoint compact")
    return path


def _list_tables_parents_first(database: Database) -> list[Row]:
    rows = database.fetch_rows(read_sql("table_foreign_keys"))
    tables = {(row["schema_name"], row["table_name"].lower()): row for row in rows}
    # A foreign key refers to a table of the same schema.
    parents = {
        name: {(name[0], key["parent_table"]) for key in table["foreign_keys"] or ()} - {name}
        for name, table in tables.items()
    }
    return [tables[name] for name in TopologicalSorter(parents).static_order() if name in tables]


def _copy_rows(database: Database, table: Row) -> None:
    name = f"{quote_identifier(table['schema_name'])}.{quote_identifier(table['table_name'])}"
    columns = ", ".join(map(quote_identifier, table["column_names"]))
    insert = f"insert into compact.{name} ({columns}) select {columns} from {CATALOG}.{name} child"
    has_parents = " and ".join(
        _build_parent_check(f"compact.{name}", key)
        for key in table["foreign_keys"] or ()
        if key["parent_table"] == table["table_name"].lower()
    )
    skip_copied = f"except all select {columns} from compact.{name}" if has_parents else ""
    # DuckDB checks a key against the rows of earlier statements, so a tree is copied by level.
    while has_parents and database.fetch_value(f"{insert} where {has_parents} {skip_copied}"):
        pass
    # In a tree, only rows that form a cycle remain. They must raise an error rather than be lost.
    database.execute_write(f"{insert} {skip_copied}")


def _build_parent_check(table: str, key: Row) -> str:
    """Return SQL that is true if the foreign `key` of the row `child` is NULL or is in `table`."""
    children = [f"child.{quote_identifier(column)}" for column in key["child_columns"]]
    parents = [f"parent.{quote_identifier(column)}" for column in key["parent_columns"]]
    is_null = " or ".join(f"{column} is null" for column in children)
    is_match = " and ".join(map("{} = {}".format, children, parents, strict=True))
    return f"({is_null} or exists (from {table} as parent where {is_match}))"
