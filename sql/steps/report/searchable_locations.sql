-- The locations that a page's search boxes offer, with the dataset's first.
select location, location_name, location in (
    select location from location_years where dataset = $dataset
) as is_in_dataset
from locations
where $all_locations or is_in_dataset
    or location in (select location from gdp where series = $series)
order by is_in_dataset desc, location_name asc
