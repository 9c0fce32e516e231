-- One row per dataset, year, location and classified product that it lacks: what to export next.
-- The shortlist is the rows with an opportunity_rank; the others say why they are screened out.
-- Each component's score is in standard deviations over all the location's rows, so that they can
-- be weighted anew, and is 0 where they are all equal or unknown. Years that are out of date have
-- no rows.
-- key: dataset, year, location, product
-- density_score: Density, standardized.
-- pci_score: PCI, standardized. It is also complexity_gap, standardized.
-- cog_score: Outlook gain, standardized.
-- score: feasibility + prize. NULL where screened out.
-- opportunity_rank: Rank by score within the location, 1 for the best. Equal scores share a rank.
-- NULL where screened out.
-- screened_out: The first reason not to shortlist it: would not raise ECI, tiny world market, dying
-- world market, natural resource that it already sells, or natural resource: needs a deposit. NULL
-- on the shortlist.
-- eci_gain: The rise in the location's projected_eci from adding this one product, with all product
-- scores held fixed: complexity_gap / (diversity + 1), counting the products that have a PCI. Under
-- smooth presence, the rise from taking its mcp to 1.
-- complexity_gap: The product's pci_on_eci_scale less the location's projected_eci: how much more
-- complex it is than the location's average product. It has the sign of eci_gain.
-- exports: What the location already exports of it, averaged over --window. NULL where the dataset
-- holds RCA and no amounts.
-- world_exports: The world's exports of it in the year: the reference's, if the dataset has one.
-- NULL without amounts.
-- world_growth: Compound yearly growth of world_exports over the past five years, or as many as are
-- loaded, among the locations that both years have. 0.02 is 2%. NULL without an earlier year, or if
-- those locations have under half of the market.
-- entry_probability: Chance that it has the product five years on. NULL but for the latest year of
-- a dataset with --forecast.
-- rca_score: RCA / (1 + RCA), standardized.
-- market_score: The logarithm of world_exports, standardized.
-- growth_score: world_growth, held within 20% either way, standardized.
-- feasibility: 0.4 rca_score + 0.2 density_score. With a forecast, 0.6 times the standardized root
-- of entry_probability.
-- prize: 0.15 pci_score + 0.05 cog_score + 0.15 market_score + 0.05 growth_score.
with components as (
    select
        *,
        rca / (1 + rca) as bounded_rca,
        sqrt(entry_probability) as root_probability,
        ln(nullif(world_exports, 0)) as log_market,
        case when world_growth is not null then greatest(-0.2, least(world_growth, 0.2)) end
            as clipped_growth
    from _store.candidates
),

standardized as (
    select
        *,
        z_score(density, basket) as density_score,
        z_score(pci, basket) as pci_score,
        z_score(cog, basket) as cog_score,
        z_score(bounded_rca, basket) as rca_score,
        z_score(root_probability, basket) as probability_score,
        z_score(log_market, basket) as market_score,
        z_score(clipped_growth, basket) as growth_score
    from components
    window basket as (partition by dataset, year, location, location_name)
),

weighted as (
    select
        *,
        case
            when root_probability is null then 0.4 * rca_score + 0.2 * density_score
            else 0.6 * probability_score
        end as feasibility,
        0.15 * pci_score + 0.05 * cog_score + 0.15 * market_score + 0.05 * growth_score as prize,
        case when screened_out is null then feasibility + prize end as score
    from standardized
),

ranked as (
    select
        *,
        rank() over (
            partition by dataset, year, location, location_name
            order by round(score, 9) desc nulls last
        ) as score_rank
    from weighted
)

select
    ranked.dataset,
    ranked.year,
    ranked.location,
    ranked.location_name,
    named_products.product,
    named_products.product_name,
    named_products.sector,
    ranked.rca,
    ranked.density,
    ranked.pci,
    ranked.cog,
    ranked.density_score,
    ranked.pci_score,
    ranked.cog_score,
    ranked.score,
    case when ranked.screened_out is null then ranked.score_rank end as opportunity_rank,
    ranked.screened_out,
    ranked.eci_gain,
    case when datasets.presence != 'given' then ranked.exports end as exports,
    ranked.world_exports,
    ranked.world_growth,
    ranked.entry_probability,
    ranked.rca_score,
    ranked.market_score,
    ranked.growth_score,
    ranked.feasibility,
    ranked.prize,
    ranked.complexity_gap,
    ranked.version
from ranked
inner join _store.named_products on ranked.product_id = named_products.product_id
inner join _store.datasets on ranked.dataset = datasets.dataset
