-- One row per dataset and year with a cached eigenvector: its unoriented scores, by location.
select
    dataset,
    year,
    evidence,
    list(location order by location) as locations,
    list(score order by location) as scores,
    list(is_ranked order by location) as is_ranked
from _store.unoriented_scores
where score is not null
group by all
