-- One row per year and location with a population.
select
    year,
    location,
    location_name,
    is_country,
    value as population,
    load_id
from _store.current_observations
where kind = 'population' and exclusion is null
