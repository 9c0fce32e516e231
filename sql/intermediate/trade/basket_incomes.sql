-- One row per series and ranked basket whose location has a GDP in that year.
select
    baskets.dataset,
    baskets.year,
    gdp_observations.series,
    baskets.location,
    baskets.location_name,
    baskets.is_country,
    gdp_observations.value as gdp
from _store.baskets
inner join _store.gdp_observations
    on
        baskets.year = gdp_observations.year
        and baskets.location = gdp_observations.location
        and baskets.is_country = gdp_observations.is_country
inner join _store.year_coverage
    on baskets.dataset = year_coverage.dataset and baskets.year = year_coverage.year
where baskets.unranked_reason is null and not year_coverage.is_skipped
