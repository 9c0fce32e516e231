-- One row per dataset, year and location with an ECI: 95% intervals from resampling the products.
-- Only datasets built with --intervals have rows.
-- key: dataset, year, location
-- eci_lower: Lower end of the interval for ECI.
-- eci_upper: Upper end of the interval for ECI.
-- best_rank: Better end of the interval for the rank.
-- worst_rank: Worse end of the interval for the rank.
-- draws: Resamples, of 200, in which the location has an ECI. Under 100 it has no interval.
select
    versions.dataset,
    versions.year,
    eci_intervals.location,
    eci_intervals.location_name,
    eci_intervals.eci,
    eci_intervals.eci_lower,
    eci_intervals.eci_upper,
    eci_intervals.eci_rank,
    eci_intervals.best_rank,
    eci_intervals.worst_rank,
    eci_intervals.draws,
    versions.version,
    versions.is_current
from _store.eci_intervals
inner join _store.versions on eci_intervals.version_id = versions.version_id
