-- One row per product: its index among its dataset's products, counted from 1.
select
    dataset,
    product_id,
    row_number() over (partition by dataset order by product_id) as product_index
from _store.products
