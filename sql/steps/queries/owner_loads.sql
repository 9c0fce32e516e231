-- One row per active load of $kind into $name, oldest first. `fetch` reads is_replaceable.
select
    active_loads.load_id,
    active_loads.measure,
    active_loads.is_fetched or active_loads.is_demo as is_replaceable,
    string_agg(load_files.source, '; ' order by load_files.position) as source,
    list(load_files.checksum order by load_files.position) as checksums
from _store.active_loads
inner join _store.load_files on active_loads.load_id = load_files.load_id
where active_loads.kind = $kind and active_loads.name = $name  -- noqa: RF02
group by all
order by active_loads.load_id
