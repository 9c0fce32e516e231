-- One row per dataset, year and product that its world exports in that year, whatever the window.
-- The world is the dataset's own locations, or else its reference's, in the reference's unit.
-- A world of RCA has no amounts, and so no rows.
select
    dataset,
    year,
    product_id,
    world_exports
from _store.product_sums
where world_exports > 0

union all

select
    dataset,
    year,
    product_id,
    world_exports
from _store.reference_products
where world_exports > 0
