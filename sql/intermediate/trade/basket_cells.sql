-- One row per basket and product: that year's exports. Read a dataset's cells here, since those in
-- _store.cells are as loaded. Plain datasets take the first branch, which needs no aggregation.
with sums as (
    select
        dataset,
        year,
        location,
        product_id,
        sum(value) as exports
    from _store.mapped_cells
    where is_own_year and not is_as_loaded
    group by dataset, year, location, product_id
)

select
    baskets.*,
    cells.product_id,
    cells.value as exports
from _store.baskets
inner join _store.cells on baskets.cells_id = cells.observation_id
where baskets.is_as_loaded

union all

select
    baskets.*,
    sums.product_id,
    sums.exports
from _store.baskets
inner join sums
    on
        baskets.dataset = sums.dataset
        and baskets.year = sums.year
        and baskets.location = sums.location
