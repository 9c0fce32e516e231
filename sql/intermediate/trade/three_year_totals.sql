-- One row per basket, with the count and total of the location's baskets in its last three years.
select
    dataset,
    year,
    location,
    location_name,
    product_list,
    presence = 'given' as is_given,
    count(*) over three_years as years_averaged,
    sum(value) over three_years as total
from _store.comparable_baskets
window three_years as (
    partition by dataset, location, location_name, product_list
    order by year range between 2 preceding and current row
)
