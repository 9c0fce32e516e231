-- One row per dataset, year and position: the ten leading eigenvalues of the location matrix.
-- key: dataset, year, position
-- position: 1 for the largest eigenvalue, which is always 1. ECI belongs to position 2.
-- eigenvalue: The eigenvalue, from 0 to 1.
select
    versions.dataset,
    versions.year,
    eigenvalues.position,
    eigenvalues.eigenvalue,
    versions.version,
    versions.is_current
from _store.eigenvalues
inner join _store.versions on eigenvalues.version_id = versions.version_id
