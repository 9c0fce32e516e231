-- One row per series: whether its values are at current prices. NULL where no source says.
select
    name as series,
    bool_or(prices = 'current') as is_nominal
from _store.active_loads
where kind = 'gdp'
group by name
