-- One row per dataset and year that its entry forecast passes over: one with no ECI, or one that is
-- incomplete, even if it is ranked.
select
    dataset,
    year
from _store.year_coverage
where incomplete_reason is not null

union distinct

select
    fresh_versions.dataset,
    fresh_versions.year
from _store.fresh_versions
anti join _store.eci on fresh_versions.version_id = eci.version_id and eci.eci is not null
where fresh_versions.result = 'complexity' and fresh_versions.is_up_to_date
