-- One row per compared location, with its complexity and its GDP per capita.
select location, location_name, eci_rank, eci,
    case when eci is null then projected_eci end as projected_eci, diversity, exports, gdp
from (select location, location_name from locations where location in $compared)
left join (
    select location, eci_rank, eci, projected_eci, diversity, exports from location_years
    where dataset = $dataset and year = $year
) using (location)
left join (
    select location, value as gdp from gdp where series = $series and year = $gdp_year
) using (location)
order by eci_rank asc nulls last, gdp desc, location asc
