-- One row per dataset, year and product of its matrix: those with a cell, or else its reference's.
select
    dataset,
    year,
    product_id
from _store.product_sums

union all

select
    dataset,
    year,
    product_id
from _store.reference_products
