-- One row per version of $ids whose balanced panel has fewer locations than its series.
select
    versions.series,
    versions.first_year,
    versions.year,
    club_tests.countries,
    totals.locations
from _store.club_tests
inner join _store.versions on club_tests.version_id = versions.version_id
inner join series as totals on versions.series = totals.series
where
    versions.version_id in $ids  -- noqa: RF02
    and club_tests.scope = 'all'
    and totals.locations > club_tests.countries
order by versions.series
