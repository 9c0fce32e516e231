-- One row per basket and product: exports, averaged over the years of the basket's window.
-- Plain baskets of a single year take the first branch, which needs no aggregation.
with sums as (
    select
        dataset,
        year,
        year + 1 as next_year,
        location,
        product_id,
        sum(value / window_size) as exports
    from _store.mapped_cells
    where window_size > 1 or not is_as_loaded
    group by dataset, year, next_year, location, product_id
)

select
    baskets.*,
    baskets.year + 1 as next_year,
    cells.product_id,
    cells.value as exports
from _store.baskets
inner join _store.cells on baskets.cells_id = cells.observation_id
where baskets.window_size = 1 and baskets.is_as_loaded

union all

select
    baskets.*,
    sums.next_year,
    sums.product_id,
    sums.exports
from _store.baskets
inner join sums
    on
        baskets.dataset = sums.dataset
        and baskets.year = sums.year
        and baskets.location = sums.location
