-- One row per product that has a cell in the current observations of $origin.
select
    products.product_id,
    products.product,
    products.product_name,
    products.sector,
    products.classification as label,
    coalesce(classifications.system, '') as system,
    coalesce(classifications.revision, '') as revision,
    coalesce(classifications.digits, 0) as digits
from _store.named_products as products
inner join _store.classifications
    on
        products.dataset = classifications.dataset
        and products.classification = classifications.classification
where
    products.dataset = $origin  -- noqa: RF02
    and products.product_id in (
        select cells.product_id from _store.cells
        where cells.observation_id in (
            select observed.cells_id from _store.current_observations as observed
            where observed.kind = 'trade' and observed.name = $origin  -- noqa: RF02
        )
    )
order by products.product, products.classification
