-- One row per table, with its stored columns and its foreign keys (NULL if it has none).
with stored_columns as (
    select
        table_oid,
        list(column_name order by column_index) as column_names
    from duckdb_columns()
    where not is_generated
    group by table_oid
),

table_keys as (
    select
        table_oid,
        list({
            'parent_table': lower(referenced_table),
            'child_columns': constraint_column_names,
            'parent_columns': referenced_column_names
        }) as foreign_keys
    from duckdb_constraints()
    where constraint_type = 'FOREIGN KEY'
    group by table_oid
)

select
    all_tables.schema_name,
    all_tables.table_name,
    stored_columns.column_names,
    table_keys.foreign_keys
from duckdb_tables() as all_tables
inner join stored_columns on all_tables.table_oid = stored_columns.table_oid
left join table_keys on all_tables.table_oid = table_keys.table_oid
where all_tables.database_name = current_database()
order by all_tables.schema_name, all_tables.table_name
