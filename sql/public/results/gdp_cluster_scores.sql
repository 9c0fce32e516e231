-- One row per clustering and k: how well that many clusters fit.
-- key: series, year, first_year, method, distance, k
-- cost: Sum of each location's distance to its medoid.
-- silhouette: Mean silhouette of the locations, from -1 to 1. Comparable within one distance.
-- is_elbow: Whether the cost of k-medoids lies farthest below the line from the first k to the
-- last.
select
    clusterings.series,
    clusterings.year,
    clusterings.first_year,
    clusterings.method,
    clusterings.distance,
    cluster_scores.* exclude (version_id),  -- noqa: RF02
    clusterings.is_default,
    clusterings.version,
    clusterings.is_current
from _store.clusterings
inner join _store.cluster_scores on clusterings.version_id = cluster_scores.version_id
