-- One row per dataset, year, series and location with both a GDP and an ECI that is up to date.
select
    basket_incomes.*,
    eci.eci,
    fresh_versions.version
from _store.basket_incomes
inner join _store.fresh_versions
    on
        basket_incomes.dataset = fresh_versions.dataset
        and basket_incomes.year = fresh_versions.year
inner join _store.eci
    on fresh_versions.version_id = eci.version_id and basket_incomes.location = eci.location
where eci.eci is not null
