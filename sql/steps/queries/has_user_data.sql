-- One row: whether the warehouse has a load that is not the demo's, or a user-created relation.
with user_relations as (
    select table_schema || '.' || table_name as name
    from information_schema.tables
    where table_catalog = current_database() and table_schema != '_store'
    except
    select view_name from _store.installed_views
),

user_loads as (
    select load_id from _store.loads
    where not is_demo
)

select exists (select 1 from user_relations) or exists (select 1 from user_loads) as has_user_data
