-- One row per series, panel, year and location: its point on the Lorenz curve.
select
    series,
    year,
    panel,
    location,
    location_name,
    cume_dist() over poorest_first as country_share,
    least(sum(value) over poorest_first / sum(value) over one_year, 1) as income_share,
    count(*) over one_year as countries
from _store.gdp_panels
window
    one_year as (partition by series, panel, year),
    poorest_first as (partition by series, panel, year order by value)
