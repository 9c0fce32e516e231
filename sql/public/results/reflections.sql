-- One row per dataset, year, location with an ECI, and step of the method of reflections.
-- A large matrix has rows for its latest year only, unless it is built with --extras all.
-- key: dataset, year, location, step
-- value: Diversity at step 0, then the mean of its products' values at the step before.
-- score: The value in standard deviations, NULL where all are equal. Even steps tend to ECI, up to
-- its sign.
select
    versions.dataset,
    versions.year,
    reflections.location,
    reflections.location_name,
    reflections.step,
    reflections.value,
    reflections.score,
    versions.version,
    versions.is_current
from _store.reflections
inner join _store.versions on reflections.version_id = versions.version_id
