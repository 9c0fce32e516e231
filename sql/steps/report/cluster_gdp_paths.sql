-- GDP per capita by year, for each location in the series' default clustering.
select year, location, location_name, cluster, value as gdp
from gdp inner join (
    select location, cluster from gdp_clusters
    where series = $series and is_default and is_best
) using (location)
where series = $series and year between $first_year and $last_year
order by location, year
