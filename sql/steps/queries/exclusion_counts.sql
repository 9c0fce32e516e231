-- One row per reason for an exclusion from $dataset or $series, the most frequent first.
select
    reason,
    count(distinct location) as location_count,
    count(distinct product) as product_count,
    list(distinct year) filter (where year is not null) as years
from exclusions
where dataset is not distinct from $dataset and series is not distinct from $series
group by reason
order by location_count + product_count desc, reason asc
