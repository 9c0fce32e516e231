-- One row per location that either of two versions ranks. The change in rank is among the locations
-- that both rank, so that a shorter list moves nobody up.
with paired as (
    select
        location,
        arg_max(location_name, version_id = $after) as location_name,
        max(eci) filter (where version_id = $before) as eci_before,
        max(eci) filter (where version_id = $after) as eci_after,
        max(eci_rank) filter (where version_id = $before) as rank_before,
        max(eci_rank) filter (where version_id = $after) as rank_after
    from _store.eci
    where version_id in ($before, $after) and eci is not null
    group by location
),

changes as (
    select
        location,
        location_name,
        eci_before,
        eci_after,
        eci_after - eci_before as eci_change,
        rank_before,
        rank_after,
        case
            when eci_change is not null
                then
                    rank() over (partition by eci_change is null order by rank_before)
                    - rank() over (partition by eci_change is null order by rank_after)
        end as rank_change
    from paired
)

select
    *,
    coalesce(rank_change = 0 and abs(eci_change) <= 1e-9, false) as is_same
from changes
order by abs(eci_change) desc nulls last, location asc
