-- One row per location with a value in either of two years. Only those in both are ranked, so that
-- a newcomer moves nobody. A positive change is a rise.
with ends as (
    select
        location,
        arg_max(location_name, year) as location_name,
        max(value) filter (where year = $before) as gdp_before,
        max(value) filter (where year = $after) as gdp_after
    from _store.gdp_observations
    where series = $series and year in ($before, $after)
    group by location
),

ranked as (
    select
        *,
        gdp_after / gdp_before - 1 as growth,
        rank() over (order by gdp_before desc) as rank_before,
        rank() over (order by gdp_after desc) as rank_after
    from ends
    where gdp_before is not null and gdp_after is not null
)

select
    ends.*,
    ranked.growth,
    ranked.rank_before,
    ranked.rank_after,
    ranked.rank_before - ranked.rank_after as rank_change,
    series_prices.is_nominal
from ends
inner join _store.series_prices on series_prices.series = $series  -- noqa: RF02
left join ranked on ends.location = ranked.location
where ends.gdp_before is distinct from ends.gdp_after or ranked.rank_before != ranked.rank_after
order by
    abs(ranked.rank_before - ranked.rank_after) desc nulls last,
    abs(ranked.growth) desc,
    ends.location asc
