-- One row per GDP series: its measure, its extent and its settings.
-- key: series
-- measure: The measure that was taken, where the source names one.
-- currency: Currency of its values, where the source or --unit states one.
-- prices: constant or current, where the source says. At current prices, growth is nominal.
-- first_year: First year with a value.
-- last_year: Last year with a value, projections aside.
-- years: Number of years with a value.
-- locations: Number of locations with a value.
-- window_first_year: First year of the default window, which the default clustering and the
-- balanced panel use.
-- window_last_year: Last year of the default window.
-- is_default: Whether the wide views use this series.
-- clusters: The number of clusters that was set. NULL where the silhouette decides.
-- horizon: Years that growth projections cover.
-- projections_after: Later years count as projections, and stay out: the setting --last-year.
-- default_method: Method of the default clustering.
-- default_distance: Distance of the default clustering.
-- club_first_year: First year of the setting --club-years. NULL where the convergence clubs use the
-- default window.
-- club_last_year: Last year of the setting --club-years.
with extents as (
    select
        series,
        min(year) as first_year,
        max(year) as last_year,
        count(distinct year) as years,
        count(distinct location) as locations
    from _store.gdp_observations
    group by all
)

select
    stored.series,
    active_loads.measure,
    active_loads.currency,
    active_loads.prices,
    extents.first_year,
    extents.last_year,
    coalesce(extents.years, 0) as years,
    coalesce(extents.locations, 0) as locations,
    gdp_windows.first_year as window_first_year,
    gdp_windows.last_year as window_last_year,
    stored.is_default,
    stored.clusters,
    stored.horizon,
    stored.last_year as projections_after,
    stored.former_states,
    default_clustering.method as default_method,
    default_clustering.distance as default_distance,
    stored.club_years[1] as club_first_year,
    stored.club_years[2] as club_last_year
from _store.series as stored
inner join _store.active_loads on active_loads.kind = 'gdp' and stored.series = active_loads.name
cross join _store.default_clustering
left join extents on stored.series = extents.series
left join _store.gdp_windows on stored.series = gdp_windows.series
qualify active_loads.load_id = max(active_loads.load_id) over (partition by stored.series)
