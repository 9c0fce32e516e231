-- One row per year of $dataset, series and matched product: its PRODY in $reference.
select
    matched.dataset,
    matched.year,
    world.series,
    matched.product_id,
    world.prody,
    world.exporters
from _store.product_incomes as world
inner join _store.reference_products as matched
    on world.year = matched.year and world.product_id = matched.reference_product_id
where
    matched.dataset = $dataset and world.dataset = $reference  -- noqa: RF02
    and world.year between $first_year and $last_year  -- noqa: RF02
