-- One row per series, year and location of convergence_clubs: its relative transition path, on
-- which the clubs rest.
-- key: series, year, location
-- relative_transition: The Hodrick-Prescott trend of log GDP per head, over the year's mean of it.
-- Under convergence, all paths tend to 1.
select
    versions.series,
    club_paths.year,
    club_members.location,
    club_members.location_name,
    club_paths.relative_transition,
    club_members.club,
    club_members.merged_club
from _store.club_paths
inner join _store.club_members
    on
        club_paths.version_id = club_members.version_id
        and club_paths.location_index = club_members.location_index
inner join _store.versions on club_paths.version_id = versions.version_id
where versions.is_current
