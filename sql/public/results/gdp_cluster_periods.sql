-- One row per biclustering, k and year of its window: the group of years to which it belongs.
-- key: series, year, first_year, method, distance, k, member_year
-- member_year: The year that is grouped.
-- period: Its group, numbered from 0 by first year. A group's years need not be consecutive.
select
    clusterings.series,
    clusterings.year,
    clusterings.first_year,
    clusterings.method,
    clusterings.distance,
    cluster_periods.k,
    cluster_periods.member_year,
    cluster_periods.period,
    cluster_scores.is_best,
    clusterings.version,
    clusterings.is_current
from _store.clusterings
inner join _store.cluster_scores on clusterings.version_id = cluster_scores.version_id
inner join _store.cluster_periods
    on
        cluster_scores.version_id = cluster_periods.version_id
        and cluster_scores.k = cluster_periods.k
