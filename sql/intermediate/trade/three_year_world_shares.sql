-- One row per dataset and product: the years that have it, and for each its share of the world's
-- exports in the three years that end in that one. The share is NULL without amounts.
with sums as (
    select
        later.dataset,
        later.year,
        later.product_list,
        matrix_columns.product_id,
        sum(world_exports.world_exports) as world_exports
    from _store.product_lists as later
    inner join _store.product_lists as earlier
        on
            later.dataset = earlier.dataset
            and later.product_list = earlier.product_list
            and later.year - earlier.year between 0 and 2
    inner join _store.matrix_columns
        on earlier.dataset = matrix_columns.dataset and earlier.year = matrix_columns.year
    left join _store.world_exports
        on
            matrix_columns.dataset = world_exports.dataset
            and matrix_columns.year = world_exports.year
            and matrix_columns.product_id = world_exports.product_id
    group by later.dataset, later.year, later.product_list, matrix_columns.product_id
),

shares as (
    select
        *,
        world_exports / sum(world_exports) over (partition by dataset, year) as world_share
    from sums
)

select
    dataset,
    product_list,
    product_id,
    list(year) as years,
    list(world_share) as world_shares
from shares
group by dataset, product_list, product_id
