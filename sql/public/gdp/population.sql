-- One row per year and location with a population.
-- key: year, location
-- population: Number of people.
select
    year,
    location,
    location_name,
    population
from _store.population_observations
