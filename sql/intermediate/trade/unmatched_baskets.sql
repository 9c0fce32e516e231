-- One row per basket and nearby year that lacks its location. Nearby are the dataset's years within
-- five of the basket's, and the next one on either side.
with years as (
    select
        dataset,
        year,
        lag(year) over (partition by dataset order by year) as previous_year,
        lead(year) over (partition by dataset order by year) as next_year
    from _store.baskets
    where value > 0
    group by dataset, year
)

select
    baskets.dataset,
    baskets.year,
    baskets.location,
    baskets.value,
    years.year as other_year
from _store.baskets
inner join years on baskets.dataset = years.dataset
anti join _store.baskets as others
    on
        years.dataset = others.dataset
        and years.year = others.year
        and baskets.location = others.location
        and others.value > 0
where
    baskets.value > 0
    and (
        abs(baskets.year - years.year) <= 5
        or baskets.year in (years.previous_year, years.next_year)
    )
