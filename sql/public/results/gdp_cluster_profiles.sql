-- One row per clustering, k and cluster: its size, its medoid, and its members' levels and growth
-- over the window.
-- key: series, year, first_year, method, distance, k, cluster
-- size: Number of members.
-- medoid: Code of the most central of the members that have values in 90% of the years.
-- medoid_name: Name of the medoid.
-- gdp_mean: Mean of the members' mean GDP.
-- gdp_std: Sample standard deviation of the members' mean GDP.
-- gdp_min: Lowest of the members' mean GDP.
-- gdp_median: Median of the members' mean GDP.
-- gdp_max: Highest of the members' mean GDP.
-- aar_mean: Mean of the members' average annual growth.
-- aar_std: Sample standard deviation of the members' average annual growth.
-- aar_min: Lowest of the members' average annual growth.
-- aar_median: Median of the members' average annual growth.
-- aar_max: Highest of the members' average annual growth.
select
    series,
    year,
    first_year,
    method,
    distance,
    k,
    cluster,
    count(*) as size,
    any_value(location) filter (where is_medoid) as medoid,
    any_value(location_name) filter (where is_medoid) as medoid_name,
    avg(mean_gdp) as gdp_mean,
    stddev_samp(mean_gdp) as gdp_std,
    min(mean_gdp) as gdp_min,
    median(mean_gdp) as gdp_median,
    max(mean_gdp) as gdp_max,
    avg(aar) as aar_mean,
    stddev_samp(aar) as aar_std,
    min(aar) as aar_min,
    median(aar) as aar_median,
    max(aar) as aar_max,
    is_best,
    is_default,
    version,
    is_current,
    is_nominal
from _store.cluster_members
group by
    series, year, first_year, method, distance, k, cluster, is_best, is_default, version,
    is_current, is_nominal
