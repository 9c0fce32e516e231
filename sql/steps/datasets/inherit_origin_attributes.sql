-- Gives the products in $ids the attributes that their codes have in $origin, where those are of
-- the same $system and $revision. The classification $label is preferred, and then the finest.
with inherited as (
    select products.*
    from _store.products
    inner join _store.classifications
        on
            products.dataset = classifications.dataset
            and products.classification = classifications.classification
    where
        products.dataset = $origin  -- noqa: RF02
        and coalesce(classifications.system, '') = $system  -- noqa: RF02
        and coalesce(classifications.revision, '') = $revision  -- noqa: RF02
    qualify row_number() over (
        partition by products.product
        order by products.classification = $label desc, classifications.digits desc  -- noqa: RF02
    ) = 1
)

update _store.products set
    product_name = coalesce(inherited.product_name, products.product_name),
    sector = coalesce(inherited.sector, products.sector),
    is_natural_resource = coalesce(inherited.is_natural_resource, products.is_natural_resource)
from inherited
where products.product_id in $ids and products.product = inherited.product
