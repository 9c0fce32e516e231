-- One row per solved year of $dataset that its forecast uses, with the size of its matrix.
select
    fresh_versions.version_id,
    fresh_versions.dataset,
    fresh_versions.year,
    (
        select count(*) from _store.eci
        where eci.version_id = fresh_versions.version_id
    ) * (
        select count(*) from _store.pci
        where pci.version_id = fresh_versions.version_id
    ) as cells
from _store.fresh_versions
anti join _store.forecast_excluded_years
    on
        fresh_versions.dataset = forecast_excluded_years.dataset
        and fresh_versions.year = forecast_excluded_years.year
where fresh_versions.result = 'complexity' and fresh_versions.dataset = $dataset  -- noqa: RF02
order by fresh_versions.year
