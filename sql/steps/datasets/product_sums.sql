-- One row per product with a cell in $dataset, in each of $years: its total over the window, the
-- part of that from locations with a population, and its total in the year itself.
select
    parts.dataset,
    parts.year,
    parts.product_id,
    sum(parts.value / parts.window_size) as product_total,
    sum(if(baskets.population is null, 0, parts.value / parts.window_size)) as populated_total,
    sum(if(parts.is_own_year and baskets.presence != 'given', parts.value, null)) as world_exports
from _store.mapped_cells as parts
inner join _store.baskets on parts.observation_id = baskets.observation_id
where
    parts.dataset = $dataset and not baskets.has_reference  -- noqa: RF02
    and parts.year in $years  -- noqa: RF02
group by parts.dataset, parts.year, parts.product_id
order by parts.year, parts.product_id
