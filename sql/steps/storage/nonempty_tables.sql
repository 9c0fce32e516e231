-- The stored tables that have rows. `estimated_size` counts deleted rows too.
select
    table_name,
    estimated_size
from duckdb_tables()
where database_name = current_database() and schema_name = '_store' and estimated_size > 0
