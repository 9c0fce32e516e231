-- One row per incoming observation that equals a stored one of $dataset, with the stored id.
select
    incoming.row_index,
    min(observations.observation_id) as observation_id
from incoming
inner join _store.observations
    on
        incoming.year = observations.year
        and incoming.location = observations.location
        and incoming.is_country = observations.is_country
        and incoming.digest = observations.digest
inner join _store.loads on observations.load_id = loads.load_id
where loads.kind = 'trade' and loads.name = $dataset  -- noqa: RF02
group by incoming.row_index
