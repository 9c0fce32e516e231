-- Rescales the world shares that $dataset holds, so that each year's sum to 1.
with totals as (
    select
        year,
        sum(world_share) as share
    from _store.reference_products
    where dataset = $dataset
    group by year
)

update _store.reference_products as world set world_share = world.world_share / totals.share
from totals
where world.dataset = $dataset and world.year = totals.year
