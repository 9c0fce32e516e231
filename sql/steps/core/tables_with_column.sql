-- The names of the stored tables that have the column $column_name.
with matches as (
    select table_oid from duckdb_columns()
    where column_name = $column_name
)

select tables.table_name
from duckdb_tables() as tables
semi join matches on tables.table_oid = matches.table_oid
where tables.database_name = current_database() and tables.schema_name = '_store'
