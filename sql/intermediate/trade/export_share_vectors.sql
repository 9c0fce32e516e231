-- One row per basket with exports: its export shares as a sparse vector (indexes and shares,
-- unordered) and as a dense one (by_product). With these, pairs of baskets can be streamed.
with sparse_vectors as (
    select
        export_shares.dataset,
        export_shares.year,
        export_shares.location,
        export_shares.location_name,
        list(product_indexes.product_index) as indexes,
        list(export_shares.share) as shares,
        list_grade_up(indexes) as sort_order
    from _store.export_shares
    inner join _store.product_indexes on export_shares.product_id = product_indexes.product_id
    group by
        export_shares.dataset, export_shares.year, export_shares.location,
        export_shares.location_name
),

sorted as (
    select
        *,
        list_select(indexes, sort_order) as sorted_indexes,
        list_select(shares, sort_order) as sorted_shares
    from sparse_vectors
)

select
    *,
    to_dense_list(sorted_indexes, sorted_shares) as by_product
from sorted
