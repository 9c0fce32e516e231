-- One row per product, with its code standing in for a missing name.
select * replace (coalesce(product_name, product) as product_name)
from _store.products
