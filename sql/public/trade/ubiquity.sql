-- One row per dataset, year and product: how many ranked locations have it.
-- key: dataset, year, product
select
    ubiquities.dataset,
    ubiquities.year,
    named_products.product,
    named_products.product_name,
    ubiquities.ubiquity
from _store.ubiquities
inner join _store.named_products on ubiquities.product_id = named_products.product_id
