-- One row per load, year, location and product, as loaded. Replaced rows stay, and the WTO's groups
-- still overlap.
-- key: dataset, year, location, product, load_id
-- value: Exports to the world, in US dollars where the source states its unit.
-- classification: Code list in which the row was reported.
-- is_current: Whether no later load has replaced this row.
select
    loads.name as dataset,
    observations.year,
    observations.location,
    observations.location_name,
    named_products.product,
    named_products.product_name,
    loaded_cells.value,
    observations.load_id,
    current_observations.observation_id is not null as is_current,
    named_products.classification
from _store.observations
inner join _store.loads on observations.load_id = loads.load_id
inner join _store.loaded_cells on observations.observation_id = loaded_cells.observation_id
inner join _store.named_products on loaded_cells.product_id = named_products.product_id
left join _store.current_observations
    on
        observations.observation_id = current_observations.observation_id
        and observations.load_id = current_observations.load_id
