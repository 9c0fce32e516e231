-- One row per version and location: its scores, with the version's dataset and year.
select
    versions.dataset,
    versions.year,
    versions.version,
    versions.is_current,
    eci.*
from _store.eci
inner join _store.versions on eci.version_id = versions.version_id
