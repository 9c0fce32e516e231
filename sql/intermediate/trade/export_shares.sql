-- One row per basket and product with exports: the product's share of that year's exports.
-- A dataset with --presence given holds RCA, not amounts, and has no rows.
select
    dataset,
    year,
    location,
    location_name,
    is_country,
    product_id,
    exports,
    exports / value as share
from _store.basket_cells
where presence != 'given' and exports > 0
