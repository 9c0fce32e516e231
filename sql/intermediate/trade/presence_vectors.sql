-- One row per dataset, year and product: its column of M over the ranked baskets, as a list.
-- With a reference, the baskets are the reference's.
with location_indexes as (
    select
        dataset,
        year,
        observation_id,
        row_number() over (partition by dataset, year order by location) as location_index
    from _store.baskets
),

cells as (
    select
        presence.dataset,
        presence.year,
        presence.product_id,
        location_indexes.location_index,
        case when presence.is_ranked then presence.mcp else 0 end as mcp
    from _store.presence
    inner join location_indexes
        on
            presence.dataset = location_indexes.dataset
            and presence.year = location_indexes.year
            and presence.observation_id = location_indexes.observation_id
    where not presence.has_reference

    union all

    select
        reference_products.dataset,
        reference_products.year,
        reference_products.product_id,
        reference_presence.location_index + 1 as location_index,
        coalesce(reference_presence.mcp, 0) as mcp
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
),

sparse_vectors as (
    select
        dataset,
        year,
        product_id,
        sum(mcp) as ubiquity,
        list(location_index) filter (where mcp > 0) as indexes,
        list(mcp) filter (where mcp > 0) as mcps,
        list_grade_up(indexes) as sort_order
    from cells
    group by dataset, year, product_id
),

sorted as (
    select
        *,
        list_select(indexes, sort_order) as sorted_indexes,
        list_select(mcps, sort_order) as sorted_mcps
    from sparse_vectors
)

select
    sorted.dataset,
    sorted.year,
    named_products.product,
    named_products.product_name,
    sorted.product_id,
    sorted.ubiquity,
    to_dense_list(sorted.sorted_indexes, sorted.sorted_mcps) as by_basket
from sorted
inner join _store.named_products on sorted.product_id = named_products.product_id
