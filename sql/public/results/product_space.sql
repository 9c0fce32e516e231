-- One row per dataset, year and edge of the product space's backbone, the lower code first.
-- A large matrix has rows for its latest year only, unless it is built with --extras all.
-- key: dataset, year, product, other_product
-- is_in_tree: Whether the edge belongs to the maximum spanning tree.
-- is_nearest: Whether either product is among the other's five nearest.
select
    versions.dataset,
    versions.year,
    named_products.product,
    named_products.product_name,
    other.product as other_product,
    other.product_name as other_product_name,
    product_space.proximity,
    product_space.is_in_tree,
    product_space.is_nearest,
    versions.version,
    versions.is_current
from _store.product_space
inner join _store.versions on product_space.version_id = versions.version_id
inner join _store.named_products on product_space.product_id = named_products.product_id
inner join _store.named_products as other on product_space.other_product_id = other.product_id
