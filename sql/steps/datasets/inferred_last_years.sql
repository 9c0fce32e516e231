-- One row per series whose last observed year the user has not chosen: the year before its latest
-- release, or else its last loaded year.
select
    series.series,
    max(coalesce(active_loads.first_projected_year - 1, observations.year)) as last_year
from _store.active_loads
inner join _store.observations on active_loads.load_id = observations.load_id
inner join _store.series on active_loads.kind = 'gdp' and active_loads.name = series.series
where not series.is_last_year_chosen
group by series.series
