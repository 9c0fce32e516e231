-- One row per series and location: its cluster in the default clustering, at the chosen k.
select
    series,
    location,
    is_country,
    cluster
from _store.cluster_members
where is_current and is_default and is_best
