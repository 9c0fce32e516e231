-- One row per dataset, year and product that its world exports: the totals that RCA divides by.
-- The world is the dataset's own locations, or else its reference's.
select
    dataset,
    year,
    product_id,
    product_total,
    populated_total
from _store.product_sums
where product_total > 0

union all

select
    dataset,
    year,
    product_id,
    product_total,
    populated_total
from _store.reference_products
