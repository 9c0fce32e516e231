-- One row per dataset, year, location and product with exports. Products never overlap.
-- key: dataset, year, location, product
-- value: Exports to the world, in US dollars where the source states its unit.
select
    basket_cells.dataset,
    basket_cells.year,
    basket_cells.location,
    basket_cells.location_name,
    named_products.product,
    named_products.product_name,
    basket_cells.exports as value
from _store.basket_cells
inner join _store.named_products on basket_cells.product_id = named_products.product_id
where basket_cells.exports > 0
