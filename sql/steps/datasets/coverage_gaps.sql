-- One row per kind of incomplete year in $dataset, with the reason in the latest such year.
select
    is_skipped,
    incomplete_reason is null as is_complete,
    list(year) as years,
    arg_max(coalesce(incomplete_reason, partial_world_reason), year) as reason
from _store.year_coverage
where dataset = $dataset and coalesce(incomplete_reason, partial_world_reason) is not null
group by all
order by all
