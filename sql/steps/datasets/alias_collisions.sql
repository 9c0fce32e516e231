-- At most one row: a location-year to which the aliases map two labels of one load.
select
    resolved.name,
    resolved.year,
    resolved.location,
    string_agg(loaded.location, ' and ' order by loaded.location) as labels
from _store.current_observations as resolved
inner join _store.observations as loaded
    on resolved.observation_id = loaded.observation_id and resolved.load_id = loaded.load_id
group by resolved.kind, resolved.name, resolved.year, resolved.location
having count(*) > 1
order by resolved.name, resolved.year, resolved.location
limit 1
