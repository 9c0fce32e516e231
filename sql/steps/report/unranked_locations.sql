-- One year's locations that have no ECI, with the reason.
select location, location_name, projected_eci, reason
from eci left join (
    select location, replace(min(reason), 'not ranked: ', '') as reason from exclusions
    where dataset = $dataset and year = $year and product is null group by location
) using (location)
where dataset = $dataset and year = $year and eci is null
order by location_name
