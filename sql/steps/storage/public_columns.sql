-- One row per relation in $schemas, with the name, type and comment of each column.
select
    schema_name,
    table_name,
    list(struct_pack(column_name, data_type, comment) order by column_index) as columns
from duckdb_columns()
where database_name = current_database() and list_contains($schemas, schema_name) and not internal
group by all
