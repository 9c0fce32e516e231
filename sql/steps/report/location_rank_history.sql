-- One location's rank and ECI by year, with the number of ranked locations.
select year, any_value(eci_rank) filter (where location = $location) as eci_rank,
    nullif(count(eci), 0) as ranked,
    any_value(eci) filter (where location = $location) as eci
from eci where dataset = $dataset group by year order by year
