-- One row per series, panel and year: inequality between its countries.
with weighted as (
    select
        gdp_panels.*,
        population_observations.population
    from _store.gdp_panels
    left join _store.population_observations
        on
            gdp_panels.year = population_observations.year
            and gdp_panels.location = population_observations.location
            and gdp_panels.is_country = population_observations.is_country
),

-- The mean absolute difference is a sum over sorted values, each times the weight below it less the
-- weight above it. Those factors add up to zero, so the minimum can go, and equal incomes then give
-- exactly 0.
cumulative as (
    select
        series,
        panel,
        year,
        value,
        population,
        value - min(value) over one_year as excess,
        value / avg(value) over one_year as ratio,
        2 * count(*) over ascending_values - 1 - count(*) over one_year as net_countries,
        2 * sum(population) over ascending_values - population - sum(population) over one_year
            as net_population
    from weighted
    window
        one_year as (partition by series, panel, year),
        ascending_values as (
            partition by series, panel, year order by value, location rows unbounded preceding
        )
),

indexes as (
    select
        series,
        panel,
        year,
        count(*) as countries,
        count(population) as weighted_countries,
        sum(excess * net_countries) / (count(*) * sum(value)) as gini,
        sum(excess * population * net_population)
        / (sum(population) * sum(population * value)) as weighted_gini,
        case when max(excess) = 0 then 0 else avg(ratio * ln(ratio)) end as theil,
        case when max(excess) = 0 then 0 else stddev_samp(ln(ratio)) end as sigma
    from cumulative
    group by series, panel, year
),

entropy_terms as (
    select
        *,
        members / countries * ln(countries / members) / ln(50) as term
    from _store.panel_bins
    where countries > 1
),

entropies as (
    select
        series,
        panel,
        year,
        sum(term) filter (where scale = 'absolute') as entropy,
        sum(term) filter (where scale = 'relative') as relative_entropy
    from entropy_terms
    group by series, panel, year
)

select
    indexes.series,
    indexes.year,
    indexes.panel,
    indexes.countries,
    case when indexes.countries > 1 then indexes.gini end as gini,
    case when indexes.weighted_countries > 1 then greatest(indexes.weighted_gini, 0) end
        as weighted_gini,
    indexes.weighted_countries,
    case when indexes.countries > 1 then greatest(indexes.theil, 0) end as theil,
    case when indexes.countries > 1 then indexes.sigma end as sigma,
    entropies.entropy,
    entropies.relative_entropy
from indexes
left join entropies
    on
        indexes.series = entropies.series
        and indexes.panel = entropies.panel
        and indexes.year = entropies.year
