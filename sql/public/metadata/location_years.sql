-- One row per dataset, year and location: complexity beside income, for a chart with no join. GDP
-- that no dataset's row carries has a row of its own.
-- key: dataset, year, location
-- dataset: Name of one body of trade data. NULL in a row that has GDP alone.
-- exports: Total exports, in the dataset's unit. NULL where the dataset holds RCA and no amounts.
-- series: The GDP series from which gdp and cluster come: the default one, unless another has over
-- twice as many of the dataset's locations.
-- gdp: GDP per head, in the series' own measure.
-- cluster: The location's cluster in the default clustering, 0 for the poorest. The same in every
-- year.
-- population: Number of people, where population is loaded.
-- is_complete_year: False in a year that lacks many of the locations, or much of the value, of the
-- dataset's other years. By default it has no ECI. NULL in a row that has GDP alone.
-- is_out_of_date: Whether the row's ECI or cluster waits for `balassa build`.
with trade as (
    select
        baskets.dataset,
        baskets.year,
        baskets.location,
        baskets.location_name,
        baskets.is_country,
        dataset_series.series,
        year_coverage.incomplete_reason is null as is_complete_year,
        case when datasets.presence = 'given' then null else baskets.value end as exports
    from _store.baskets
    inner join _store.datasets on baskets.dataset = datasets.dataset
    inner join _store.year_coverage
        on baskets.dataset = year_coverage.dataset and baskets.year = year_coverage.year
    left join _store.dataset_series on baskets.dataset = dataset_series.dataset
),

gdp_only as (
    select
        gdp_observations.year,
        gdp_observations.location,
        gdp_observations.location_name,
        gdp_observations.is_country,
        gdp_observations.series
    from _store.gdp_observations
    inner join
        _store.series as stored_series
        on gdp_observations.series = stored_series.series and stored_series.is_default
    where not exists (
        select 1 from trade
        where
            trade.series = gdp_observations.series
            and trade.year = gdp_observations.year
            and trade.location = gdp_observations.location
            and trade.is_country = gdp_observations.is_country
    )
),

location_rows as (
    select * from trade
    union all by name
    select * from gdp_only
),

scores as (
    select * from _store.location_scores
    where is_current
),

out_of_date_years as (
    select
        dataset,
        year
    from out_of_date
    where result = 'complexity'
),

series_states as (
    select
        stored_series.series,
        out_of_date.series is not null as is_out_of_date
    from _store.series as stored_series
    cross join _store.default_clustering
    left join _store.gdp_windows on stored_series.series = gdp_windows.series
    left join out_of_date
        on
            stored_series.series = out_of_date.series
            and gdp_windows.first_year = out_of_date.first_year
            and gdp_windows.last_year = out_of_date.year
            and default_clustering.method = out_of_date.method
            and default_clustering.distance = out_of_date.distance
)

select
    location_rows.dataset,
    location_rows.year,
    location_rows.location,
    location_rows.location_name,
    scores.eci,
    scores.eci_rank,
    scores.projected_eci,
    scores.diversity,
    location_rows.exports,
    location_rows.series,
    gdp_observations.value as gdp,
    default_clusters.cluster,
    population_observations.population,
    out_of_date_years.year is not null
    or coalesce(series_states.is_out_of_date, false) as is_out_of_date,
    location_rows.is_complete_year
from location_rows
left join series_states on location_rows.series = series_states.series
left join scores
    on
        location_rows.dataset = scores.dataset
        and location_rows.year = scores.year
        and location_rows.location = scores.location
left join out_of_date_years
    on
        location_rows.dataset = out_of_date_years.dataset
        and location_rows.year = out_of_date_years.year
left join _store.gdp_observations
    on
        location_rows.series = gdp_observations.series
        and location_rows.year = gdp_observations.year
        and location_rows.location = gdp_observations.location
        and location_rows.is_country = gdp_observations.is_country
left join _store.default_clusters
    on
        location_rows.series = default_clusters.series
        and location_rows.location = default_clusters.location
        and location_rows.is_country = default_clusters.is_country
left join _store.population_observations
    on
        location_rows.year = population_observations.year
        and location_rows.location = population_observations.location
        and location_rows.is_country = population_observations.is_country
