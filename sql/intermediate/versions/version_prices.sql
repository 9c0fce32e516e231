-- One row per version: whether its own loads were at current prices. The series may since have been
-- replaced by one that is not.
select
    version_loads.version_id,
    bool_or(loads.prices = 'current') filter (where loads.kind = 'gdp') as is_nominal
from _store.version_loads
inner join _store.loads on version_loads.load_id = loads.load_id
group by version_loads.version_id
