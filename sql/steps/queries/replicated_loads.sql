-- One row per active load that the replication script repeats: if $is_filtered, only those of
-- $datasets, $series and the population. Population is first, because settings may require it.
-- A demo load without a bundled file, whose source starts with <, is repeated as an ordinary load.
with files as (
    select
        load_id,
        list(source order by position) as sources,
        list(checksum order by position) as checksums
    from _store.load_files
    group by load_id
),

selected_loads as (
    select
        load_id,
        kind,
        dataset,
        series,
        options,
        is_demo and source not like '<%' as is_demo
    from loads
    where state = 'active' and (
        not $is_filtered
        or kind = 'population'
        or list_contains($datasets, dataset)
        or series = $series
    )
)

select
    selected_loads.*,
    files.sources,
    files.checksums
from selected_loads
inner join files on selected_loads.load_id = files.load_id
order by
    selected_loads.kind != 'population', selected_loads.kind = 'products', selected_loads.load_id
