-- One row per dataset, year and ordered pair of locations: how alike their exports are.
-- Filter by year and location: the pairs are formed on demand.
-- key: dataset, year, location, other_location
-- other_location: The second location of the pair.
-- other_location_name: Name of the second location of the pair.
-- similarity: Finger-Kreinin index: the sum over products of the smaller of the two export shares,
-- from 0 (nothing in common) to 1 (the same basket).
select
    base.dataset,
    base.year,
    base.location,
    base.location_name,
    other.location as other_location,
    other.location_name as other_location_name,
    least(list_sum([
        least(share, coalesce(other.by_product[base.indexes[i]], 0))  -- noqa: RF02
        for share, i in base.shares
    ]), 1) as similarity
from _store.export_share_vectors as other
inner join _store.export_share_vectors as base
    on other.dataset = base.dataset and other.year = base.year and other.location != base.location
