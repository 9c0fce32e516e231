-- One row per sign rule of $dataset: the years in which the location of --complex-end did not
-- decide the sign, or scores below zero.
select
    datasets.complex_end,
    eci_diagnostics.sign_rule,
    list(fresh_versions.year) as years
from _store.fresh_versions
inner join _store.eci_diagnostics on fresh_versions.version_id = eci_diagnostics.version_id
inner join _store.datasets on fresh_versions.dataset = datasets.dataset
left join _store.eci
    on fresh_versions.version_id = eci.version_id and datasets.complex_end = eci.location
where
    fresh_versions.dataset = $dataset  -- noqa: RF02
    and fresh_versions.is_up_to_date
    and fresh_versions.outcome is null
    and datasets.complex_end is not null
    and (eci_diagnostics.sign_rule != 'complex end' or eci.projected_eci < 0)
group by all
order by all
