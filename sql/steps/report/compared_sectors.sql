-- Each sector's share in the basket of each compared location.
select location, location_name, sector, sum(value) as exports,
    sum(value) / sum(sum(value)) over (partition by location) as share
from exports inner join products using (dataset, product)
where dataset = $dataset and year = $year and location in $compared
group by location, location_name, sector order by location, sector
