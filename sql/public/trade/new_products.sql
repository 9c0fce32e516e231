-- One row per dataset, year, location, earlier year and classified product that it has taken up in
-- between: its RCA was under 0.5 and is now at least 1, each over three years' exports, and the
-- product is present in the later year, so it is never in that year's ranked_opportunities. Two
-- years whose nested product groups were folded in different ways have no rows.
-- key: dataset, year, location, earlier_year, product
-- earlier_year: The year from which the change is measured.
-- rca: RCA over the three years that end in year. Where the dataset holds RCA, their mean.
-- earlier_rca: The same for earlier_year, 0 without exports.
-- exports: The location's exports of the product in year. NULL where the dataset holds no amounts.
-- years_averaged: How many of the three years behind rca are loaded. With 1, it may not last.
-- earlier_years_averaged: The same for earlier_rca.
with histories as (
    -- With each cell's years in a list, the pairs of years stream, and are never all in memory.
    select
        basket_cells.dataset,
        basket_cells.location,
        basket_cells.product_id,
        product_lists.product_list,
        list(basket_cells.year) as years,
        list(basket_cells.exports) as amounts
    from _store.basket_cells
    inner join _store.product_lists
        on basket_cells.dataset = product_lists.dataset and basket_cells.year = product_lists.year
    where basket_cells.exports > 0
    group by
        basket_cells.dataset, basket_cells.location, basket_cells.product_id,
        product_lists.product_list
),

-- Joined before the years are, so that no plan can put the pairs into a hash table.
with_world as (
    select
        histories.*,
        named_products.product,
        named_products.product_name,
        named_products.sector,
        world.years as world_years,
        world.world_shares
    from histories
    inner join _store.named_products on histories.product_id = named_products.product_id
    inner join _store.three_year_world_shares as world
        on
            histories.dataset = world.dataset
            and histories.product_list = world.product_list
            and histories.product_id = world.product_id
    where named_products.is_classified
),

end_years as (
    select
        cells.*,
        later.year,
        later.location_name,
        later.is_given,
        later.years_averaged,
        coalesce(cells.amounts[list_position(cells.years, later.year)], 0) as own_exports,
        (
            own_exports
            + coalesce(cells.amounts[list_position(cells.years, later.year - 1)], 0)
            + coalesce(cells.amounts[list_position(cells.years, later.year - 2)], 0)
        ) / case
            when later.is_given then later.years_averaged
            else later.total * cells.world_shares[list_position(cells.world_years, later.year)]
        end as rca
    from with_world as cells
    inner join _store.three_year_totals as later
        on
            cells.dataset = later.dataset
            and cells.location = later.location
            and cells.product_list = later.product_list
    inner join _store.presence
        on
            later.dataset = presence.dataset
            and later.year = presence.year
            and later.location = presence.location
            and cells.product_id = presence.product_id
    where presence.is_present
),

year_pairs as (
    select
        end_years.*,
        earlier.year as earlier_year,
        earlier.years_averaged as earlier_years_averaged,
        coalesce((
            coalesce(end_years.amounts[list_position(end_years.years, earlier.year)], 0)
            + coalesce(end_years.amounts[list_position(end_years.years, earlier.year - 1)], 0)
            + coalesce(end_years.amounts[list_position(end_years.years, earlier.year - 2)], 0)
        ) / case
            when earlier.is_given then earlier.years_averaged
            else
                earlier.total
                * end_years.world_shares[list_position(end_years.world_years, earlier.year)]
        end, 0) as earlier_rca
    from end_years
    inner join _store.three_year_totals as earlier
        on
            end_years.dataset = earlier.dataset
            and end_years.location = earlier.location
            and end_years.product_list = earlier.product_list
            and end_years.year > earlier.year
    -- The margins keep rounding from breaking a tie.
    where end_years.rca >= 1 - 1e-9
)

select
    year_pairs.dataset,
    year_pairs.year,
    year_pairs.location,
    year_pairs.location_name,
    year_pairs.earlier_year,
    year_pairs.product,
    year_pairs.product_name,
    year_pairs.sector,
    year_pairs.rca,
    year_pairs.earlier_rca,
    case when not year_pairs.is_given then year_pairs.own_exports end as exports,
    year_pairs.years_averaged,
    year_pairs.earlier_years_averaged
from year_pairs
-- A product that the sample left out at the start only seems new.
anti join _store.removed_products
    on
        year_pairs.dataset = removed_products.dataset
        and year_pairs.product_id = removed_products.product_id
        and year_pairs.earlier_year - removed_products.year between 0 and 2
where year_pairs.earlier_rca < 0.5 - 1e-9
