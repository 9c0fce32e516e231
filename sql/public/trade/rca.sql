-- One row per dataset, year, location and product with exports: comparative advantage and presence.
-- key: dataset, year, location, product
-- is_present: Whether the location has the product: mcp as yes or no. Under smooth presence,
-- whether RCA is at least 1.
select
    presence.dataset,
    presence.year,
    presence.location,
    presence.location_name,
    named_products.product,
    named_products.product_name,
    presence.rca,
    presence.mcp,
    presence.is_present
from _store.presence
inner join _store.named_products on presence.product_id = named_products.product_id
where presence.exports > 0
