-- One row per location whose ECI or rank differs between two versions. A positive change is a rise.
with earlier as (
    select * from _store.eci
    where version_id = $before
),

later as (
    select * from _store.eci
    where version_id = $after
)

select
    coalesce(later.location, earlier.location) as location,
    coalesce(later.location_name, earlier.location_name) as location_name,
    earlier.eci as eci_before,
    later.eci as eci_after,
    later.eci - earlier.eci as eci_change,
    earlier.eci_rank as rank_before,
    later.eci_rank as rank_after,
    earlier.eci_rank - later.eci_rank as rank_change
from earlier
full join later on earlier.location = later.location
where earlier.eci_rank is distinct from later.eci_rank or abs(later.eci - earlier.eci) > 1e-9
order by
    abs(later.eci - earlier.eci) desc nulls last,
    coalesce(later.location, earlier.location) asc
