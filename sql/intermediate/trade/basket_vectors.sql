-- One row per basket that has a score and compares with other years: its row of M as a sparse
-- vector (indexes and mcps, unordered) and as a dense one (by_product).
with sparse_vectors as (
    select
        presence.dataset,
        presence.year,
        presence.location,
        presence.location_name,
        comparable_baskets.product_list,
        max(eci.projected_eci) as projected_eci,
        list(product_indexes.product_index) as indexes,
        list(presence.mcp::double) as mcps,
        list_grade_up(indexes) as sort_order
    from _store.presence
    inner join _store.product_indexes on presence.product_id = product_indexes.product_id
    inner join _store.comparable_baskets
        on
            presence.dataset = comparable_baskets.dataset
            and presence.year = comparable_baskets.year
            and presence.location = comparable_baskets.location
    inner join _store.fresh_versions
        on
            comparable_baskets.dataset = fresh_versions.dataset
            and comparable_baskets.year = fresh_versions.year
    inner join _store.eci
        on fresh_versions.version_id = eci.version_id and comparable_baskets.location = eci.location
    where presence.mcp > 0 and eci.projected_eci is not null
    group by
        presence.dataset, presence.year, presence.location, presence.location_name,
        comparable_baskets.product_list
),

sorted as (
    select
        *,
        list_select(indexes, sort_order) as sorted_indexes,
        list_select(mcps, sort_order) as sorted_mcps
    from sparse_vectors
)

select
    *,
    to_dense_list(sorted_indexes, sorted_mcps) as by_product
from sorted
