-- At most one row: the location-year that a load changed by the largest ratio, among `revised`.
with revised as (
    select
        later.year,
        later.location,
        later.location_name,
        arg_max(earlier.value, earlier.load_id) as before,
        later.value as after
    from _store.observations as later
    inner join _store.active_loads as new_load on later.load_id = new_load.load_id
    inner join _store.active_loads as old_load
        on new_load.kind = old_load.kind and new_load.name = old_load.name
    inner join _store.observations as earlier
        on
            old_load.load_id = earlier.load_id
            and later.year = earlier.year
            and later.location = earlier.location
    where later.load_id = $load_id and earlier.load_id < later.load_id  -- noqa: RF02
    group by all
)

select
    *,
    count(*) over () as revised
from revised
where before != after
order by least(before, after) / greatest(before, after), year, location
limit 1
