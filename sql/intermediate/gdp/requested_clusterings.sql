-- One row per clustering to keep: each series' default, and those added. Without years, it follows
-- the default window.
select
    series.series,
    default_clustering.*
from _store.series
cross join _store.default_clustering
union all by name
select * from _store.clustering_requests
