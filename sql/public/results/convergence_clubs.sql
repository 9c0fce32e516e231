-- One row per series and location with every year of the clubs' window: its convergence club, by
-- Phillips and Sul's method. convergence_tests has each club's log t test.
-- key: series, location
-- year: Last year of the clubs' window: --club-years, or else the series' default window.
-- first_year: First year of that window.
select
    versions.series,
    versions.year,
    versions.first_year,
    club_members.location,
    club_members.location_name,
    club_members.club,
    club_members.merged_club,
    version_prices.is_nominal,
    versions.version,
    versions.is_current
from _store.club_members
inner join _store.versions on club_members.version_id = versions.version_id
inner join _store.version_prices on versions.version_id = version_prices.version_id
