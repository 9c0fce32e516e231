-- One row per cluster of a clustering's best partition, with its size and its medoid.
select
    cluster,
    count(*) as locations,
    any_value(location_name) filter (where is_medoid) as medoid
from gdp_clusters
where
    is_best
    and series = $series
    and first_year = $first_year
    and year = $year
    and method = $method
    and distance = $distance
group by cluster
order by cluster
