-- One row per series, year and location that enters the analysis.
select
    name as series,
    year,
    location,
    location_name,
    is_country,
    value,
    load_id
from _store.current_observations
where kind = 'gdp' and exclusion is null
