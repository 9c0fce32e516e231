-- One row per dataset, year, product with a PCI, and step of the method of reflections.
-- A large matrix has rows for its latest year only, unless it is built with --extras all.
-- key: dataset, year, product, step
-- value: Ubiquity at step 0, then the mean of its locations' values at the step before.
-- score: The value in standard deviations, NULL where all are equal. Odd steps tend to PCI, up to
-- its sign.
select
    versions.dataset,
    versions.year,
    named_products.product,
    named_products.product_name,
    product_reflections.step,
    product_reflections.value,
    product_reflections.score,
    versions.version,
    versions.is_current
from _store.product_reflections
inner join _store.versions on product_reflections.version_id = versions.version_id
inner join _store.named_products on product_reflections.product_id = named_products.product_id
