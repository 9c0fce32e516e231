-- One row per dataset, year and ordered pair of products: how often locations have both. A product
-- has proximity 0 to itself. Filter by year and product: at HS6 a year has 25 million pairs.
-- key: dataset, year, product, other_product
select
    base.dataset,
    base.year,
    base.product,
    base.product_name,
    other.product as other_product,
    other.product_name as other_product_name,
    case
        when base.product_id = other.product_id or least(base.ubiquity, other.ubiquity) = 0 then 0
        else
            list_inner_product(base.by_basket, list_resize(other.by_basket, len(base.by_basket), 0))
    end / nullif(greatest(base.ubiquity, other.ubiquity), 0) as proximity
from _store.presence_vectors as base
inner join
    _store.presence_vectors as other
    on base.dataset = other.dataset and base.year = other.year
