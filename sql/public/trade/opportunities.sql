-- One row per dataset, year, location and product: how near the product is, and what it opens up.
-- Only the current version is kept.
-- key: dataset, year, location, product
select
    versions.dataset,
    versions.year,
    eci.location,
    eci.location_name,
    named_products.product,
    named_products.product_name,
    opportunities.density,
    opportunities.cog,
    versions.version
from _store.opportunities
inner join _store.eci
    on
        opportunities.version_id = eci.version_id
        and opportunities.location_index = eci.location_index
inner join _store.versions on eci.version_id = versions.version_id
inner join _store.named_products on opportunities.product_id = named_products.product_id
where versions.is_current
