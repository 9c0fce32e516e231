-- One row per result that waits for `balassa build`. Empty when views and results agree.
-- key: dataset, series, year, result, first_year, method, distance
-- reason: not built, inputs or settings changed, or method changed (by a new release).
select
    planned_versions.dataset,
    planned_versions.series,
    planned_versions.year,
    planned_versions.result,
    planned_versions.first_year,
    planned_versions.method,
    planned_versions.distance,
    case
        when versions.version_id is null then 'not built'
        when planned_versions.fingerprint = versions.fingerprint then 'method changed'
        else 'inputs or settings changed'
    end as reason
from _store.planned_versions
left join _store.versions on planned_versions.subject = versions.subject and versions.is_current
where
    planned_versions.fingerprint is distinct from versions.fingerprint
    or planned_versions.definition != versions.definition
