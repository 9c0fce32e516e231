-- The five locations of $dataset with the highest ECI, and $location.
select
    eci_rank as rank,
    location_name as country,
    round(eci, 2) as eci,
    round(gdp)::integer as gdp_per_head
from location_years
where dataset = $dataset and eci_rank is not null and (eci_rank <= 5 or location = $location)
order by eci_rank, location
