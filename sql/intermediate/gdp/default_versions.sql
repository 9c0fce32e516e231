-- One row per version that is its series' default clustering, or was so when it was solved.
select *
from _store.clusterings
where
    (is_current and is_default)
    or version_id in (select past.version_id from _store.past_default_clusterings as past)
