-- One row per dataset, year and product with a world market: its size, and its trend over the past
-- five years, or as many of them as there are. A reference's markets are copied from its own rows
-- here, since it may have earlier years than the dataset has.
with shares as (
    select
        world_exports.*,
        product_lists.product_list,
        sum(world_exports.world_exports) over world as world_total,
        count(*) over world as products
    from _store.world_exports
    inner join _store.product_lists
        on world_exports.dataset = product_lists.dataset and world_exports.year = product_lists.year
    inner join _store.datasets on world_exports.dataset = datasets.dataset
    where datasets.reference is null
    window world as (partition by world_exports.dataset, world_exports.year)
),

trends as (
    select
        *,
        first(year) over past as earlier_year,
        first(world_exports) over past as earlier_exports,
        first(world_total) over past as earlier_total
    from shares
    window
        past as (
            partition by dataset, product_list, product_id
            order by year range between 5 preceding and current row
        )
),

-- A location that did not report has not stopped exporting, so it leaves both years.
unmatched_products as (
    select
        unmatched.dataset,
        basket_cells.product_id,
        greatest(unmatched.year, unmatched.other_year) as later_year,
        least(unmatched.year, unmatched.other_year) as earlier_year,
        sum(case when unmatched.year > unmatched.other_year then basket_cells.exports end) as later,
        sum(case when unmatched.year < unmatched.other_year then basket_cells.exports end)
            as earlier
    from _store.unmatched_baskets as unmatched
    inner join _store.basket_cells
        on
            unmatched.dataset = basket_cells.dataset
            and unmatched.year = basket_cells.year
            and unmatched.location = basket_cells.location
    group by unmatched.dataset, basket_cells.product_id, later_year, earlier_year
),

unmatched_totals as (
    select
        dataset,
        greatest(year, other_year) as later_year,
        least(year, other_year) as earlier_year,
        sum(case when year > other_year then value end) as later,
        sum(case when year < other_year then value end) as earlier
    from _store.unmatched_baskets
    group by dataset, later_year, earlier_year
),

compared as (
    select
        trends.*,
        trends.world_exports - coalesce(unmatched_products.later, 0) as shared_later,
        trends.earlier_exports - coalesce(unmatched_products.earlier, 0) as shared_earlier,
        -- Under half of a market is not representative of it.
        case
            when
                2 * shared_later >= trends.world_exports
                and 2 * shared_earlier >= trends.earlier_exports
                then shared_later / shared_earlier
        end as product_ratio,
        (trends.world_total - coalesce(unmatched_totals.later, 0))
        / nullif(trends.earlier_total - coalesce(unmatched_totals.earlier, 0), 0) as total_ratio
    from trends
    left join unmatched_products
        on
            trends.dataset = unmatched_products.dataset
            and trends.year = unmatched_products.later_year
            and trends.earlier_year = unmatched_products.earlier_year
            and trends.product_id = unmatched_products.product_id
    left join unmatched_totals
        on
            trends.dataset = unmatched_totals.dataset
            and trends.year = unmatched_totals.later_year
            and trends.earlier_year = unmatched_totals.earlier_year
)

select
    dataset,
    year,
    product_id,
    world_exports,
    pow(product_ratio, 1 / nullif(year - earlier_year, 0)) - 1 as world_growth,
    -- The minimum share decreases with the number of products.
    world_exports / world_total < least(0.0001, 0.1 / products) as is_tiny,
    world_growth < 0 and product_ratio < total_ratio * 2 / 3 as is_dying
from compared

union all

select
    dataset,
    year,
    product_id,
    world_exports,
    world_growth,
    is_tiny,
    is_dying
from _store.reference_products
where world_exports > 0
