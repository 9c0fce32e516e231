-- One row per current version that agrees with the loaded rows and the settings.
-- A view that combines stored results with live rows joins through this, so they cannot disagree.
-- is_up_to_date: False where an earlier method solved it.
select
    versions.*,
    versions.definition = planned_versions.definition as is_up_to_date
from _store.versions
inner join _store.planned_versions
    on
        versions.subject = planned_versions.subject
        and versions.fingerprint = planned_versions.fingerprint
where versions.is_current
