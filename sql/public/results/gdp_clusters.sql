-- One row per clustering, k and location: its cluster. `where is_default and is_best` leaves one
-- row per series and location.
-- key: series, year, first_year, method, distance, k, location
-- is_medoid: Whether this is the most central of its cluster's members that have values in 90% of
-- the years.
-- silhouette: How much nearer the location is to its own cluster than to the next, from -1 to 1.
-- medoid_distance: Distance to the cluster's medoid.
-- mean_gdp: The location's mean GDP per head over the window.
-- aar: The location's mean growth between consecutive years of the window, as a fraction.
select * exclude (version_id, is_country)
from _store.cluster_members
