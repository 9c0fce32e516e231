-- One row per dataset, year and location. A page's default year is the latest of the highest
-- priority: 2 if the year is complete and has ranks and a score for the location, 1 if it has
-- ranks, and otherwise 0.
select name, year, location, case
    when has_ranks and is_scored and is_complete_year then 2
    else has_ranks::integer
end as priority
from (
    select dataset as name, year, location, projected_eci is not null as is_scored,
        count(eci) over (partition by dataset, year) > 0 as has_ranks,
        is_complete_year
    from location_years where dataset is not null
)
