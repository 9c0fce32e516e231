-- One row per series, year and location with a value: its growth on the year before.
-- key: series, year, location
-- value: GDP per head, in the series' own measure.
-- growth: The value over that of the year before, less 1. NULL where that year has none.
select
    series,
    year,
    location,
    location_name,
    value,
    growth,
    is_nominal
from _store.gdp_changes
