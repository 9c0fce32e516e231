-- One row per location that $dataset ranks in $year, and that has no projection in $version_id.
select baskets.location_name
from _store.baskets
anti join _store.growth_forecasts
    on
        baskets.location = growth_forecasts.location
        and baskets.year = growth_forecasts.year
        and growth_forecasts.version_id = $version_id  -- noqa: RF02
where
    baskets.dataset = $dataset  -- noqa: RF02
    and baskets.year = $year  -- noqa: RF02
    and baskets.unranked_reason is null
order by baskets.location_name
