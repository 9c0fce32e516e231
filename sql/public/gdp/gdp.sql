-- One row per series, year and location with a value.
-- key: series, year, location
-- value: GDP per head, in the series' own measure (see the relation series).
-- relative_value: The value over the year's maximum.
-- gdp_rank: Rank in the year, 1 for the richest. Equal values share a rank.
select
    series,
    year,
    location,
    location_name,
    value,
    value / max(value) over (partition by series, year) as relative_value,
    rank() over (partition by series, year order by value desc) as gdp_rank
from _store.gdp_observations
