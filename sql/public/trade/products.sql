-- One row per dataset and product in its current exports or its reference's, for filters and joins.
-- key: dataset, product
-- classification: Code list to which the product belongs.
-- is_classified: False for unclassified trade, which is never offered as an opportunity.
-- is_natural_resource: Whether the Atlas flags it as an ore, fuel or raw metal. NULL if unknown.
with used as (
    select
        baskets.dataset,
        cells.product_id
    from _store.baskets
    inner join _store.cells on baskets.cells_id = cells.observation_id
    where baskets.is_as_loaded
    group by baskets.dataset, cells.product_id
    union
    select
        dataset,
        product_id
    from _store.mapped_cells
    where is_own_year and not is_as_loaded
    group by dataset, product_id
    union
    select
        dataset,
        product_id
    from _store.reference_products
)

select
    named_products.dataset,
    named_products.product,
    named_products.product_name,
    named_products.sector,
    named_products.classification,
    named_products.is_classified,
    named_products.is_natural_resource
from _store.named_products
inner join
    used
    on named_products.dataset = used.dataset and named_products.product_id = used.product_id
