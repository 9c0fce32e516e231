-- One row per dataset and year: how nested the ranked locations' baskets are, by NODF.
-- key: dataset, year
-- nodf: Over all pairs of locations and of products, from 0 to 100 for a perfectly nested matrix.
-- location_nodf: Mean share, in percent, of the less diverse location's products that the other of
-- a pair has too. A pair of equal diversity counts as 0.
-- product_nodf: The same for pairs of products, and the locations in which they are present.
select
    versions.dataset,
    versions.year,
    nestedness.nodf,
    nestedness.location_nodf,
    nestedness.product_nodf,
    versions.version,
    versions.is_current
from _store.nestedness
inner join _store.versions on nestedness.version_id = versions.version_id
