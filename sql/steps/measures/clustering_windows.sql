-- One row per requested clustering, with its series' default window where it names no years.
select
    requests.series,
    requests.method,
    requests.distance,
    coalesce(requests.first_year, gdp_windows.first_year) as first_year,
    coalesce(requests.last_year, gdp_windows.last_year) as last_year
from _store.requested_clusterings as requests
inner join _store.gdp_windows on requests.series = gdp_windows.series
order by all
