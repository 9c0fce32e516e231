-- One row per dataset, year and location: how far its exports rest on a few products.
-- key: dataset, year, location
-- products: Number of products with any exports.
-- herfindahl: Sum of the products' squared shares: 1 for a single product, near 0 for many.
-- effective_products: Number of equally large products that would be as concentrated.
-- top_share: Share of the largest product.
select
    dataset,
    year,
    location,
    location_name,
    count(*) as products,
    sum(share * share) as herfindahl,
    1 / sum(share * share) as effective_products,
    max(share) as top_share
from _store.export_shares
group by dataset, year, location, location_name
