-- Copies the attributes of each product in the relation changed to the product table.
update _store.products set
    product_name = changed.product_name,
    sector = changed.sector,
    is_classified = changed.is_classified,
    is_natural_resource = changed.is_natural_resource
from changed
where products.product_id = changed.product_id
