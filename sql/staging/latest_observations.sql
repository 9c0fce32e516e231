-- One row per kind, name, year and location: the observation of the latest load that holds it.
-- A projection replaces no recorded value.
select
    active_loads.kind,
    active_loads.name,
    observations.*,
    coalesce(observations.year >= active_loads.first_projected_year, false) as is_projected
from _store.observations
inner join _store.active_loads on observations.load_id = active_loads.load_id
qualify row_number() over (
    partition by active_loads.kind, active_loads.name, observations.year, observations.location
    order by is_projected asc, observations.load_id desc
) = 1
