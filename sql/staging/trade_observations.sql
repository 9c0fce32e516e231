-- One row per dataset, year and location that enters the analysis, with the sum of its cells.
select
    current_observations.* exclude (kind, name, exclusion, value),  -- noqa: RF02
    current_observations.name as dataset,
    coalesce(disjoint_observations.value, current_observations.value) as value,
    coalesce(disjoint_observations.product_list, '') as product_list
from _store.current_observations
left join
    _store.disjoint_observations
    on current_observations.cells_id = disjoint_observations.observation_id
where current_observations.kind = 'trade' and current_observations.exclusion is null
