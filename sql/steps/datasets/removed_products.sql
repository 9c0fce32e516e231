-- One row per year and product that leaves the matrix of $dataset, with the reason. It is run while
-- the dataset has no removed products. With a reference, the world is the reference's.
with totals as (
    select
        year,
        product_id,
        sum(if(is_own_year, value, 0)) as exports
    from _store.mapped_cells
    where dataset = $dataset
    group by year, product_id
),

world as (
    select * from _store.reference_products
    where dataset = $dataset
),

shares as (
    select
        coalesce(totals.year, world.year) as year,
        coalesce(totals.product_id, world.product_id) as product_id,
        coalesce(totals.exports, 0) as exports,
        $reference is not null and world.product_id is null as is_outside,  -- noqa: RF02
        coalesce(
            world.world_share, totals.exports / sum(totals.exports) over (partition by totals.year)
        ) as share
    from totals
    full join world on totals.year = world.year and totals.product_id = world.product_id
),

removed_from_world as (
    select
        removed_products.year,
        reference_matches.product_id
    from _store.removed_products
    inner join reference_matches
        on removed_products.product_id = reference_matches.reference_product_id
    where removed_products.dataset = $reference  -- noqa: RF02
),

flagged as (
    select
        shares.year,
        shares.product_id,
        shares.exports,
        list_contains($listed_ids, shares.product_id) as is_listed,  -- noqa: RF02
        shares.is_outside and not is_listed and removed_from_world.year is null as is_unmatched,
        case
            when is_listed then 'left out: named in --without-products'
            when is_unmatched then 'left out: it has no match in the reference'
            when shares.is_outside then 'left out: the reference leaves it out'
            when shares.share < $min_share * (1 - 1e-9)  -- noqa: RF02
                then printf(
                    'left out: under %g%% of the year''s total', 100 * $min_share  -- noqa: RF02
                )
        end as reason
    from shares
    left join removed_from_world
        on
            shares.year = removed_from_world.year
            and shares.product_id = removed_from_world.product_id
)

select
    $dataset as dataset,  -- noqa: AL09
    * exclude (is_listed)
from flagged
where reason is not null
