-- One row: whether a load left every location-year as it was.
with own as (
    select * from _store.loads
    where load_id = $load_id
),

earlier_loads as (
    select loads.*
    from _store.loads
    inner join own on loads.kind = own.kind and loads.name = own.name
    where loads.load_id < own.load_id and loads.dropped_at is null
    qualify loads.load_id >= max(if(loads.replaces_all, loads.load_id, 0)) over ()
),

earlier as (
    select observations.* exclude (observation_id, load_id)  -- noqa: RF02
    from _store.observations
    inner join earlier_loads on observations.load_id = earlier_loads.load_id
    qualify observations.load_id = max(observations.load_id) over (
        partition by observations.year, observations.location
    )
),

incoming as (
    select * exclude (observation_id, load_id) from _store.observations
    where load_id = $load_id
),

changed as (
    select * from incoming
    except
    select * from earlier
),

counts as (
    select
        (select count(*) from incoming) as incoming,
        (select count(*) from earlier) as earlier,
        (select count(*) from changed) as changed
)

select
    counts.incoming > 0
    and counts.changed = 0
    and (not own.replaces_all or counts.earlier = counts.incoming) as is_repeat
from own
cross join counts
