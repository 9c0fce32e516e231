-- One row per year of $dataset and product that $reference exports in it, with the world's totals.
with totals as (
    select * from _store.product_totals
    where dataset = $reference and year between $first_year and $last_year
),

amounts as (
    select * from _store.world_markets
    where dataset = $reference and year between $first_year and $last_year
),

dataset_years as (
    select year from _store.basket_windows
    where dataset = $dataset
),

populations as (
    select
        year,
        sum(population) as world_population
    from _store.baskets
    where
        dataset = $reference  -- noqa: RF02
        and year in (select dataset_years.year from dataset_years)
    group by year
)

select
    $dataset as dataset,  -- noqa: AL09, RF02
    totals.year,
    reference_matches.product_id,
    reference_matches.reference_product_id,
    totals.product_total,
    totals.populated_total,
    populations.world_population,
    amounts.world_exports,
    amounts.world_growth,
    amounts.is_tiny,
    amounts.is_dying,
    coalesce(amounts.world_exports, 0)
    / sum(amounts.world_exports) over (partition by totals.year) as world_share
from totals
inner join reference_matches on totals.product_id = reference_matches.reference_product_id
inner join populations on totals.year = populations.year
left join amounts on totals.year = amounts.year and totals.product_id = amounts.product_id
