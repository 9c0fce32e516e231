-- One row per dataset, year, location and sector: its share of the world market. The world is the
-- reference's, if the dataset has one. A dataset that holds RCA and no amounts has no rows.
-- key: dataset, year, location, sector
-- sector: Broad group of products. Those that have none are together under NULL.
-- exports: The location's exports of the sector's products, 0 if it has none.
-- world_exports: The world's exports of them. NULL in a year that lacks locations which had over a
-- tenth of the value in a nearby one.
-- market_share: exports over world_exports. 0.02 is 2%. Also NULL where the dataset and its
-- reference do not state the same unit.
with world as (
    select
        world_exports.dataset,
        world_exports.year,
        named_products.sector,
        sum(
            case
                when year_coverage.partial_world_reason is null then world_exports.world_exports
            end
        ) as world_exports
    from _store.world_exports
    inner join _store.named_products on world_exports.product_id = named_products.product_id
    inner join _store.year_coverage
        on
            world_exports.dataset = year_coverage.dataset
            and world_exports.year = year_coverage.year
    group by world_exports.dataset, world_exports.year, named_products.sector
),

-- A region's thousands of euros are no share of the world's dollars.
other_units as (
    select subject.dataset
    from datasets as subject
    inner join datasets as world on subject.reference = world.dataset
    where not coalesce(subject.unit = world.unit, false)
),

sector_exports as (
    select
        basket_cells.dataset,
        basket_cells.year,
        basket_cells.location,
        named_products.sector,
        sum(basket_cells.exports) as exports
    from _store.basket_cells
    inner join _store.named_products on basket_cells.product_id = named_products.product_id
    group by basket_cells.dataset, basket_cells.year, basket_cells.location, named_products.sector
)

select
    baskets.dataset,
    baskets.year,
    baskets.location,
    baskets.location_name,
    world.sector,
    coalesce(sector_exports.exports, 0) as exports,
    world.world_exports,
    case
        when
            other_units.dataset is null
            then coalesce(sector_exports.exports, 0) / world.world_exports
    end as market_share
from _store.baskets
inner join world on baskets.dataset = world.dataset and baskets.year = world.year
left join other_units on baskets.dataset = other_units.dataset
left join sector_exports
    on
        baskets.dataset = sector_exports.dataset
        and baskets.year = sector_exports.year
        and baskets.location = sector_exports.location
        and world.sector is not distinct from sector_exports.sector
where baskets.presence != 'given'
