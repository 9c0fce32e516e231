-- One row per load, year and location of GDP or population, as loaded. Replaced rows and
-- projections stay.
-- key: series, year, location, load_id
-- kind: gdp or population.
-- value: GDP per head in the series' own measure, or the number of people.
-- is_current: Whether no later load has replaced this row.
select
    loads.name as series,
    observations.year,
    observations.location,
    observations.location_name,
    observations.value,
    loads.kind,
    observations.load_id,
    current_observations.observation_id is not null as is_current
from _store.observations
inner join _store.loads on observations.load_id = loads.load_id
left join _store.current_observations
    on
        observations.observation_id = current_observations.observation_id
        and observations.load_id = current_observations.load_id
where loads.kind != 'trade'
