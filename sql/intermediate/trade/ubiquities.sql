-- One row per dataset, year and product: the column sum of M over ranked locations.
-- With a reference, M is the reference's, and years that are out of date have no rows.
select
    dataset,
    year,
    product_id,
    sum(case when is_ranked then mcp else 0 end) as ubiquity
from _store.presence
where not has_reference
group by dataset, year, product_id

union all

select
    reference_products.dataset,
    reference_products.year,
    reference_products.product_id,
    coalesce(sum(reference_presence.mcp), 0) as ubiquity
from _store.reference_products
inner join _store.fresh_versions
    on
        reference_products.dataset = fresh_versions.dataset
        and reference_products.year = fresh_versions.year
        and fresh_versions.result = 'complexity'
left join _store.reference_presence
    on
        fresh_versions.version_id = reference_presence.version_id
        and reference_products.product_id = reference_presence.product_id
group by reference_products.dataset, reference_products.year, reference_products.product_id
