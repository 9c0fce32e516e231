-- One row per code of $load_id in $system whose revision was inferred, or is unknown so that the
-- code has no name.
select
    classifications.revision,
    products.product
from _store.load_products
inner join _store.products on load_products.product_id = products.product_id
inner join _store.classifications
    on
        products.dataset = classifications.dataset
        and products.classification = classifications.classification
where
    load_products.load_id = $load_id and classifications.system = $system  -- noqa: RF02
    and classifications.digits <= 6
    and (
        classifications.is_revision_inferred
        or (classifications.revision is null and products.product_name is null)
    )
order by products.product
