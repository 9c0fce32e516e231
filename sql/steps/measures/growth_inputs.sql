-- One row per dataset and series that share a location-year, and per series alone:
-- the year to project from, the years of GDP up to it, a digest of what the forecasts depend on,
-- whether the dataset's scores are up to date, and the number of trade years from which enough
-- ranked locations complete a spell by the origin.
with shared_years as (
    select
        dataset,
        series,
        year,
        count(*) as countries
    from _store.basket_incomes
    group by dataset, series, year
),

all_years as (
    select * from shared_years
    union all by name
    select
        gdp_years.series,
        gdp_years.year,
        gdp_years.countries
    from _store.gdp_years
),

origins as (
    select
        dataset,
        series,
        coalesce(max(year) filter (where countries >= $min_locations), max(year)) as year
    from all_years
    group by all
),

spell_years as (
    select
        basket_incomes.dataset,
        basket_incomes.series,
        outcomes.year as end_year
    from _store.basket_incomes
    inner join _store.series as settings on basket_incomes.series = settings.series
    inner join _store.gdp_observations as outcomes
        on
            basket_incomes.series = outcomes.series
            and basket_incomes.location = outcomes.location
            and basket_incomes.year + settings.horizon = outcomes.year
    group by basket_incomes.dataset, basket_incomes.series, outcomes.year
    having count(*) >= $min_locations  -- noqa: RF02
),

first_years as (
    select
        series,
        min(year) filter (where countries >= $min_locations) as year
    from _store.gdp_years
    group by all
),

trade as (
    select
        planned_version_loads.dataset,
        string_agg(planned_version_loads.fingerprint order by planned_version_loads.subject)
            as digest,
        bool_and(planned_version_loads.is_up_to_date) as is_ready,
        flatten(list(planned_version_loads.load_ids)) as load_ids
    from _store.planned_version_loads
    where planned_version_loads.result in ('complexity', 'growth_fitness')
    group by all
),

income as (
    select
        incomes.series,
        sum(md5_number_lower(concat_ws(
            '|', incomes.year, incomes.location, incomes.is_country, incomes.value,
            populations.population
        ))) as digest,
        list(distinct incomes.load_id) || list(distinct populations.load_id) as load_ids
    from _store.gdp_observations as incomes
    left join _store.population_observations as populations
        on
            incomes.year = populations.year
            and incomes.location = populations.location
            and incomes.is_country = populations.is_country
    group by all
)

select
    origins.*,
    series_prices.is_nominal,
    coalesce(origins.year - first_years.year + 1, 0) as span,
    (
        select count(*) from spell_years
        where
            spell_years.dataset = origins.dataset
            and spell_years.series = origins.series
            and spell_years.end_year <= origins.year
    ) as trade_start_years,
    md5(concat(trade.digest, '|', income.digest)) as inputs,
    coalesce(trade.is_ready, true) as is_ready,
    list_distinct(list_concat(trade.load_ids, income.load_ids)) as load_ids
from origins
inner join income on origins.series = income.series
inner join first_years on origins.series = first_years.series
inner join _store.series_prices on origins.series = series_prices.series
left join trade on origins.dataset = trade.dataset
order by origins.dataset, origins.series
