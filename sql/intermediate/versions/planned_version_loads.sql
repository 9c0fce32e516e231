-- One row per planned result: whether its current version is up to date, and the loads behind it.
with sources as (
    select
        version_id,
        list(load_id) as load_ids
    from _store.version_loads
    group by version_id
)

select
    planned_versions.*,
    sources.load_ids,
    coalesce(fresh_versions.is_up_to_date, false) as is_up_to_date
from _store.planned_versions
left join _store.fresh_versions on planned_versions.subject = fresh_versions.subject
left join sources on fresh_versions.version_id = sources.version_id
