-- One row per load of $datasets and $series. A NULL parameter does not filter.
select
    load_id,
    kind,
    coalesce(dataset, series) as name,
    loaded_at,
    rows_kept,
    state,
    source
from loads
where
    ($datasets is null or list_contains($datasets, dataset))
    and ($series is null or series = $series)
order by load_id
