-- One row per dataset, year, location and classified product that it lacks, with what is known for
-- and against it: the one definition of the shortlist's screens.
with forecasts as (
    select
        fresh_versions.dataset,
        fresh_versions.year,
        entry_forecasts.location,
        entry_forecasts.product_id,
        entry_forecasts.probability
    from _store.entry_forecasts
    inner join _store.fresh_versions on entry_forecasts.version_id = fresh_versions.version_id
),

product_markets as (
    select
        fresh_versions.dataset,
        fresh_versions.year,
        pci.product_id,
        pci.pci,
        pci.pci_on_eci_scale,
        named_products.is_natural_resource,
        -- Under --window a product keeps its score in a year in which nobody exports it.
        case
            when count(world_markets.world_exports) over world > 0
                then coalesce(world_markets.world_exports, 0)
        end as world_exports,
        world_markets.world_growth,
        world_markets.is_tiny,
        world_markets.is_dying
    from _store.fresh_versions
    inner join _store.pci on fresh_versions.version_id = pci.version_id
    inner join _store.named_products on pci.product_id = named_products.product_id
    left join _store.world_markets
        on
            fresh_versions.dataset = world_markets.dataset
            and fresh_versions.year = world_markets.year
            and pci.product_id = world_markets.product_id
    where named_products.is_classified and pci.pci is not null
    window world as (partition by fresh_versions.dataset, fresh_versions.year)
),

-- The denominator of projected_eci. Unlike eci.diversity, it excludes products without a PCI.
scored_diversity as (
    select
        dataset,
        year,
        location,
        sum(mcp) as diversity
    from _store.scored_cells
    group by dataset, year, location
)

select
    fresh_versions.dataset,
    fresh_versions.year,
    eci.location,
    eci.location_name,
    product_markets.product_id,
    coalesce(presence.rca, 0) as rca,
    opportunities.density,
    product_markets.pci,
    opportunities.cog,
    product_markets.pci_on_eci_scale - eci.projected_eci as complexity_gap,
    -- Under smooth presence the cell is already above 0, so it rises to 1 by less than 1.
    1 - coalesce(presence.mcp, 0) as added_presence,
    complexity_gap * added_presence / (scored_diversity.diversity + added_presence) as eci_gain,
    coalesce(presence.exports, 0) as exports,
    product_markets.world_exports,
    product_markets.world_growth,
    forecasts.probability as entry_probability,
    case
        -- The margin keeps rounding from passing a product that changes nothing.
        when complexity_gap <= 1e-9 then 'would not raise ECI'
        when product_markets.is_tiny or product_markets.world_exports = 0 then 'tiny world market'
        when product_markets.is_dying then 'dying world market'
        when product_markets.is_natural_resource and presence.rca >= 0.5
            then 'natural resource that it already sells'
        when product_markets.is_natural_resource then 'natural resource: needs a deposit'
    end as screened_out,
    fresh_versions.version
from _store.fresh_versions
inner join _store.eci on fresh_versions.version_id = eci.version_id
inner join scored_diversity
    on
        fresh_versions.dataset = scored_diversity.dataset
        and fresh_versions.year = scored_diversity.year
        and eci.location = scored_diversity.location
inner join _store.opportunities
    on
        eci.version_id = opportunities.version_id
        and eci.location_index = opportunities.location_index
left join _store.presence
    on
        fresh_versions.dataset = presence.dataset
        and fresh_versions.year = presence.year
        and eci.location = presence.location
        and opportunities.product_id = presence.product_id
inner join product_markets
    on
        fresh_versions.dataset = product_markets.dataset
        and fresh_versions.year = product_markets.year
        and opportunities.product_id = product_markets.product_id
left join forecasts
    on
        fresh_versions.dataset = forecasts.dataset
        and fresh_versions.year = forecasts.year
        and eci.location = forecasts.location
        and opportunities.product_id = forecasts.product_id
where
    not coalesce(presence.is_present, false)
    and eci.projected_eci is not null
    and opportunities.density + opportunities.cog + product_markets.pci is not null
