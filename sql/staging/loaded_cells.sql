-- One row per observation and product as loaded: nested groups as reported, and all other cells.
select
    observation_id,
    product_id,
    value
from _store.group_cells

union all

select
    cells.observation_id,
    cells.product_id,
    cells.value
from _store.cells
anti join _store.disjoint_observations
    on cells.observation_id = disjoint_observations.observation_id
