-- One year's ranked locations, with the bootstrap interval of ECI where one is stored.
select eci_rank, location, location_name, eci, eci_lower, eci_upper, diversity, exports
from location_years left join (
    select dataset, year, location, eci_lower, eci_upper from eci_intervals
) using (dataset, year, location)
where dataset = $dataset and year = $year and eci is not null
order by eci_rank, location
