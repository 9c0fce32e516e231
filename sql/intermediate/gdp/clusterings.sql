-- One row per version of a clustering.
select
    versions.series,
    versions.year,
    versions.first_year,
    versions.method,
    versions.distance,
    versions.method = default_clustering.method and versions.distance = default_clustering.distance
    and gdp_windows.series is not null as is_default,
    versions.version,
    versions.is_current,
    versions.version_id
from _store.versions
cross join _store.default_clustering
left join _store.gdp_windows
    on
        versions.series = gdp_windows.series
        and versions.first_year = gdp_windows.first_year
        and versions.year = gdp_windows.last_year
where versions.result = 'clustering'
