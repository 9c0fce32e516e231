-- One row per current observation of $dataset and nested group, with its value as reported.
select
    observed.year,
    observed.observation_id,
    products.product,
    group_cells.value
from _store.current_observations as observed
inner join _store.group_cells on observed.observation_id = group_cells.observation_id
inner join _store.products on group_cells.product_id = products.product_id
where
    observed.kind = 'trade' and observed.exclusion is null
    and observed.name = $dataset  -- noqa: RF02
