-- One row per series, panel, year, lag and location that has a value at both ends of the lag.
select
    later.series,
    later.year,
    later.panel,
    lags.lag,
    earlier.value as earlier_value,
    later.value
from _store.gdp_panels as later
cross join (values (5), (10), (20)) as lags (lag)
inner join _store.gdp_observations as earlier
    on
        later.series = earlier.series
        and later.location = earlier.location
        and later.year - lags.lag = earlier.year
inner join _store.gdp_windows on later.series = gdp_windows.series
where later.panel = 'all' or earlier.year >= gdp_windows.first_year
