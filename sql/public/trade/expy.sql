-- One row per dataset, year, series and location: the income that goes with its export basket.
-- key: dataset, year, series, location
-- expy: Mean PRODY of the location's products, weighted by their exports.
-- covered_share: Share of the location's exports in products that have a PRODY.
select
    export_shares.dataset,
    export_shares.year,
    product_incomes.series,
    export_shares.location,
    export_shares.location_name,
    sum(export_shares.share * product_incomes.prody) / sum(export_shares.share) as expy,
    least(sum(export_shares.share), 1) as covered_share
from _store.export_shares
inner join _store.product_incomes
    on
        export_shares.dataset = product_incomes.dataset
        and export_shares.year = product_incomes.year
        and export_shares.product_id = product_incomes.product_id
group by
    export_shares.dataset,
    export_shares.year,
    product_incomes.series,
    export_shares.location,
    export_shares.location_name
