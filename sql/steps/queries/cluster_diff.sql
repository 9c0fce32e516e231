-- One row per location whose cluster differs between two versions, each at its chosen k. The
-- medoids and k tell a move from a mere change of numbering.
with chosen as (
    select
        *,
        max(location) filter (where is_medoid) over (partition by version_id, cluster) as medoid
    from _store.cluster_members
    where is_best and version_id in ($before, $after)
),

earlier as (
    select * from chosen
    where version_id = $before
),

later as (
    select * from chosen
    where version_id = $after
)

select
    coalesce(later.location, earlier.location) as location,
    coalesce(later.location_name, earlier.location_name) as location_name,
    earlier.cluster as cluster_before,
    later.cluster as cluster_after,
    earlier.medoid as medoid_before,
    later.medoid as medoid_after,
    earlier.k as k_before,
    later.k as k_after
from earlier
full join later on earlier.location = later.location
where earlier.cluster is distinct from later.cluster
order by
    abs(later.cluster - earlier.cluster) desc nulls last,
    coalesce(later.location, earlier.location) asc
