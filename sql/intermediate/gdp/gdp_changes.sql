-- One row per series, year and location, with its growth if the year before has a value.
select
    later.*,
    later.value / earlier.value - 1 as growth,
    series_prices.is_nominal
from _store.gdp_observations as later
inner join _store.series_prices on later.series = series_prices.series
left join _store.gdp_observations as earlier
    on
        later.series = earlier.series
        and later.location = earlier.location
        and later.year = earlier.year + 1
