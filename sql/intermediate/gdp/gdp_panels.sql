-- One row per series, panel, year and location. Each statistic is defined once, over both panels:
-- all, and balanced, the locations with a value in every year of the default window.
select
    series,
    'all' as panel,
    year,
    location,
    location_name,
    is_country,
    value
from _store.gdp_observations
union all
select
    gdp_observations.series,
    'balanced' as panel,
    gdp_observations.year,
    gdp_observations.location,
    gdp_observations.location_name,
    gdp_observations.is_country,
    gdp_observations.value
from _store.gdp_observations
inner join _store.balanced_locations
    on
        gdp_observations.series = balanced_locations.series
        and gdp_observations.location = balanced_locations.location
where gdp_observations.year between balanced_locations.first_year and balanced_locations.last_year
