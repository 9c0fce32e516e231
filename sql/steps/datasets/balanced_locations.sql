-- One row per series and location that has a value in every year of the default window.
select
    gdp_observations.series,
    gdp_observations.location,
    gdp_windows.first_year,
    gdp_windows.last_year
from _store.gdp_observations
inner join _store.gdp_windows on gdp_observations.series = gdp_windows.series
where gdp_observations.year between gdp_windows.first_year and gdp_windows.last_year
group by all
having count(*) = any_value(gdp_windows.years)
